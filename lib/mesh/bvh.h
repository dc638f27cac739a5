#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>

#include "core/raw_vector.h"
#include "mesh/corners.h"
#include "mesh/mesh.h"

namespace kiln {

/// A bounding volume hierarchy over boxes, built in Morton order. It depends only on the boxes and their order.
class Bvh {
public:
    /// A box in single precision, relative to the tree's origin and rounded outwards.
    struct Bounds {
        Vec3f min;
        Vec3f max;

        bool overlaps(const Bounds& other) const {
            // Two vector comparisons and one branch, instead of six branches that cannot be predicted.
            using Four = float __attribute__((vector_size(16)));
            const auto four_from = [](const Bounds& box, int first) {
                Four values;
                std::memcpy(&values, reinterpret_cast<const std::byte*>(&box) + first * sizeof(float), sizeof(values));
                return values;
            };
            // The fourth lane means nothing, and is dropped below.
            const auto low = [&](const Bounds& box) { return four_from(box, 0); };
            const auto high = [&](const Bounds& box) {
                const Four last = four_from(box, 2);
                return __builtin_shufflevector(last, last, 1, 2, 3, 3);
            };
            const auto apart =
                std::bit_cast<std::array<std::uint64_t, 2>>((low(*this) > high(other)) | (low(other) > high(*this)));
            return (apart[0] | static_cast<std::uint32_t>(apart[1])) == 0;
        }

        bool contains(const Bounds& other) const { return Bounds{other.max, other.min}.overlaps(*this); }
    };

    /// Nodes are stored depth first: the first child follows its parent, and `skip` follows the whole subtree.
    struct Node {
        Bounds bounds;
        std::uint32_t first;  ///< The first slot below this node.
        std::uint32_t skip;
    };

    Bvh() = default;
    Bvh(std::size_t count, const std::function<Box(std::size_t)>& item_box);
    /// Over the faces of `mesh`.
    explicit Bvh(const Mesh& mesh);

    std::uint32_t node_count() const { return static_cast<std::uint32_t>(nodes_.size() - 1); }
    const Node& node(std::uint32_t index) const { return nodes_[index]; }
    bool is_leaf(std::uint32_t index) const { return nodes_[index].skip == index + 1; }
    std::uint32_t second_child(std::uint32_t index) const { return nodes_[index + 1].skip; }
    std::uint32_t end_slot(std::uint32_t index) const { return nodes_[nodes_[index].skip].first; }

    /// Slots number the items in the tree's order, where neighbours in space are neighbours in memory.
    std::uint32_t item(std::uint32_t slot) const { return items_[slot]; }
    const Bounds& slot_bounds(std::uint32_t slot) const { return slot_bounds_[slot]; }

    Bounds local(const Box& box) const {
        constexpr double kRounding = 1.0 / (1 << 23);
        const Vec3 min = box.min - origin_;
        const Vec3 max = box.max - origin_;
        return {Vec3f(min - absolute(min) * kRounding), Vec3f(max + absolute(max) * kRounding)};
    }
    Box world(const Bounds& bounds) const { return {origin_ + Vec3(bounds.min), origin_ + Vec3(bounds.max)}; }

    /// Visits nodes depth first, and the children of those for which `enter(index)` is true.
    template <class Enter>
    void walk(Enter&& enter) const {
        for (std::uint32_t index = 0; index < node_count();) index = enter(index) ? index + 1 : nodes_[index].skip;
    }

    /// Calls `visit(item)` for each item whose box may overlap `box`.
    template <class Visit>
    void overlapping(const Box& box, Visit&& visit) const {
        overlapping(box, [](std::uint32_t) { return true; }, visit);
    }

    /// The same, below the nodes for which `enters(index)` is true.
    template <class Enters, class Visit>
    void overlapping(const Box& box, Enters&& enters, Visit&& visit) const {
        overlapping_slots(box, enters, [&](std::uint32_t slot) { visit(items_[slot]); });
    }

    template <class Enters, class Visit>
    void overlapping_slots(const Box& box, Enters&& enters, Visit&& visit) const {
        const Bounds query = local(box);
        walk([&](std::uint32_t index) {
            if (!nodes_[index].bounds.overlaps(query) || !enters(index)) return false;
            if (is_leaf(index))
                for (std::uint32_t slot = nodes_[index].first; slot < nodes_[index + 1].first; ++slot)
                    if (slot_bounds_[slot].overlaps(query)) visit(slot);
            return true;
        });
    }

    /// Calls `visit(slot)`, nearer leaves first, for the slots that may lie nearer to `point` than its last result,
    /// which is the least squared distance so far.
    template <class Visit>
    void nearest(const Vec3& point, Visit&& visit) const {
        double best = kInfinity;
        if (node_count() > 0) descend(0, point, best, visit);
    }

    /// One value for each node: `of_slot(slot)` folded upwards by `merge(a, b)`.
    template <class OfSlot, class Merge>
    auto summarize(OfSlot&& of_slot, Merge&& merge) const {
        RawVector<decltype(of_slot(0U))> values(node_count());
        for_each_run_upwards([&](std::uint32_t first, std::uint32_t end) {
            for (std::uint32_t index = end; index-- > first;) {
                const bool leaf = is_leaf(index);
                auto value =
                    leaf ? of_slot(nodes_[index].first) : merge(values[index + 1], values[second_child(index)]);
                for (std::uint32_t slot = nodes_[index].first + 1; leaf && slot < nodes_[index + 1].first; ++slot)
                    value = merge(value, of_slot(slot));
                values[index] = value;
            }
        });
        return values;
    }

private:
    /// Visits runs of nodes, many at once, such that each node's children are in its own run or in a finished one.
    void for_each_run_upwards(const std::function<void(std::uint32_t first, std::uint32_t end)>& visit) const;

    double squared_distance(const Bounds& bounds, const Vec3& point) const {
        const Vec3 offset = point - world(bounds).closest(point);
        return glm::dot(offset, offset);
    }

    template <class Visit>
    void descend(std::uint32_t index, const Vec3& point, double& best, Visit& visit) const {
        if (is_leaf(index)) {
            for (std::uint32_t slot = nodes_[index].first; slot < nodes_[index + 1].first; ++slot)
                if (squared_distance(slot_bounds_[slot], point) < best) best = visit(slot);
            return;
        }
        std::pair near{squared_distance(nodes_[index + 1].bounds, point), index + 1};
        std::pair far{squared_distance(nodes_[second_child(index)].bounds, point), second_child(index)};
        if (far.first < near.first) std::swap(near, far);
        if (near.first < best) descend(near.second, point, best, visit);
        if (far.first < best) descend(far.second, point, best, visit);
    }

    Vec3 origin_{0};
    RawVector<Node> nodes_{Node{}};  ///< Ends with a sentinel, whose `first` is the number of slots.
    RawVector<std::uint32_t> items_;
    RawVector<Bounds> slot_bounds_;
};

}  // namespace kiln
