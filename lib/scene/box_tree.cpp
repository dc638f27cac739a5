#include "scene/box_tree.h"

#include <algorithm>
#include <tuple>

#include "scene/primitives.h"

namespace kiln::scene {
namespace {

template <class Item>
Box box_of_centres(std::span<Item> items) {
    Box box;
    for (const Item& item : items) box.add(item.centre);
    return box;
}

/// Halves `items` along their longest side until no part has more than `size`. All parts but the last are full.
template <class Item>
void split(std::span<Item> items, std::size_t size, std::vector<std::span<Item>>& parts) {
    if (items.size() <= size) return parts.push_back(items);
    const Vec3 sides = box_of_centres(items).size();
    const int axis = sides.x == max_component(sides) ? 0 : sides.y >= sides.z ? 1 : 2;
    const std::size_t half = ((items.size() + size - 1) / size) / 2 * size;
    std::ranges::nth_element(items, items.begin() + half, {},
                             [&](const Item& item) { return std::tuple(item.centre[axis], item.index); });
    split(items.first(half), size, parts);
    split(items.subspan(half), size, parts);
}

/// Null unless all are primitives. Spare lanes repeat one.
template <class Item>
std::shared_ptr<const PrimitivePack> pack_of(std::span<Item> items, std::span<const Shape> shapes) {
    auto pack = std::make_shared<PrimitivePack>();
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const PrimitiveNode* node = as_primitive(shapes[items[lane % items.size()].index]);
        if (node == nullptr) return nullptr;
        for (int i = 0; i < Primitive::kNumbers; ++i) pack->numbers[i][lane] = node->primitive().numbers[i];
        pack->kinds[lane] = node->primitive().kind;
        pack->present |= 1U << node->primitive().kind;
    }
    return pack;
}

}  // namespace

BoxTree::BoxTree(std::span<const Shape> shapes) {
    std::vector<Item> items;
    items.reserve(shapes.size());
    for (std::uint32_t index = 0; index < shapes.size(); ++index) {
        const Box& frame = shapes[index]->extent().frame;
        items.push_back({frame.empty() ? Vec3(0) : frame.centre(), index});
    }
    std::vector<double> widths;
    build(items, shapes, widths);
    std::ranges::sort(widths);
    spacing_ = widths[widths.size() / 2];
}

Extent BoxTree::build(std::span<Item> items, std::span<const Shape> shapes, std::vector<double>& widths) {
    std::size_t part_size = 1;
    while (part_size * kLanes < items.size()) part_size *= kLanes;
    std::vector<std::span<Item>> parts;
    split(items, part_size, parts);
    if (part_size == 1) widths.push_back(max_component(box_of_centres(items).size()));

    const std::size_t at = branches_.size();
    branches_.emplace_back();
    Branch branch{.boxes = {},
                  .children = {},
                  .count = static_cast<int>(parts.size()),
                  .pack = part_size == 1 ? pack_of(items, shapes) : nullptr};
    Extent total;
    for (int slot = 0; slot < kLanes; ++slot) {
        Extent extent;
        if (slot < branch.count) {
            const std::span<Item> part = parts[slot];
            branch.children[slot] = part.size() == 1 ? part[0].index | kLeaf : branches_.size();
            extent = part.size() == 1 ? shapes[part[0].index]->extent() : build(part, shapes, widths);
        }
        for (int axis = 0; axis < 3; ++axis) {
            branch.boxes.min[axis][slot] = extent.reach.min[axis];
            branch.boxes.max[axis][slot] = extent.reach.max[axis];
        }
        branch.boxes.slope[slot] = extent.slope * Extent::kCullMargin;
        total.add(extent);
    }
    branches_[at] = branch;
    return total;
}

}  // namespace kiln::scene
