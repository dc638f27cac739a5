#include "formats/vdb_writer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <tuple>

#include <fmt/core.h>

#include "core/hash.h"
#include "formats/bytes.h"
#include "formats/vdb_leaf.h"

namespace kiln {
namespace {

constexpr int kUpperNodes = 32;  // Lower nodes along a side of an upper one.
constexpr int kUpperVoxels = kUpperNodes * kVdbNodeBricks * kBrickSide;

/// The byte before a node's active values, which says what its inactive ones are.
enum class Inactive : std::uint8_t { kOutside = 0, kInside = 1, kByMask = 3 };

template <int Side>
using NodeMask = std::array<std::uint64_t, Side * Side * Side / 64>;

/// An internal node without active tiles: two masks say it all.
template <int Side>
struct NodeTopology {
    NodeMask<Side> children{};
    NodeMask<Side> inside{};

    static void set(NodeMask<Side>& mask, const Index3& at) {
        const Index3 local = at & std::int64_t{Side - 1};
        const std::int64_t bit = (local.x * Side + local.y) * Side + local.z;
        mask[bit / 64] |= std::uint64_t{1} << bit % 64;
    }

    std::string bytes() const {
        std::string out;
        put(out, children, NodeMask<Side>{});
        if (inside == NodeMask<Side>{}) {
            put(out, Inactive::kOutside);
            return out;
        }
        put(out, Inactive::kByMask);
        for (const std::uint64_t word : inside) put(out, ~word);
        return out;
    }
};

template <class Value>
std::byte* store(std::byte* out, const Value& value) {
    std::memcpy(out, &value, sizeof(Value));
    return out + sizeof(Value);
}

std::byte* store_leaf(std::byte* out, const VdbLeaf& leaf, const Quantizer& quantizer) {
    std::uint64_t outside = 0;
    std::uint64_t inside = 0;
    for (int x = 0; x < kBrickSide; ++x) {
        outside |= leaf.outside[x];
        inside |= ~(leaf.outside[x] | leaf.active[x]);
    }
    const Inactive inactive = inside == 0 ? Inactive::kOutside : outside == 0 ? Inactive::kInside : Inactive::kByMask;
    out = store(store(out, leaf.active), inactive);
    if (inactive == Inactive::kByMask) out = store(out, leaf.outside);
    const std::span values(leaf.values.data(), leaf.count);
    if (quantizer.is_plain())
        std::memcpy(out, values.data(), values.size_bytes());
    else
        quantizer.encode(values, out);
    return out + values.size() * size_of(quantizer.precision());
}

Box active_box(const VdbLeaf& leaf, const Index3& brick) {
    glm::uvec3 used(0);  // A bit for each plane that has an active voxel.
    std::uint64_t plane = 0;
    for (int x = 0; x < kBrickSide; ++x) {
        used.x |= (leaf.active[x] != 0 ? 1U : 0U) << x;
        plane |= leaf.active[x];
    }
    for (int y = 0; y < kBrickSide; ++y) {
        const auto row = static_cast<std::uint8_t>(plane >> 8 * y);
        used.y |= (row != 0 ? 1U : 0U) << y;
        used.z |= row;
    }
    const Vec3 origin(brick * std::int64_t{kBrickSide});
    return {origin + Vec3(std::countr_zero(used.x), std::countr_zero(used.y), std::countr_zero(used.z)),
            origin + Vec3(std::bit_width(used.x), std::bit_width(used.y), std::bit_width(used.z)) - 1.0};
}

template <class Visit>
void for_each_index_z_fastest(const IndexBox& box, Visit&& visit) {
    const auto reversed = [](const Index3& at) { return Index3(at.z, at.y, at.x); };
    for_each_index({reversed(box.begin), reversed(box.end)}, [&](const Index3& at) { visit(reversed(at)); });
}

void put_text(std::string& out, std::string_view text) {
    put(out, static_cast<std::uint32_t>(text.size()));
    out += text;
}

std::string grid_metadata(const std::vector<VdbNode>& nodes, bool half) {
    Box active;
    std::int64_t active_count = 0;
    for (const VdbNode& node : nodes) {
        active.add(node.active);
        active_count += node.active_count;
    }
    std::uint32_t count = 0;
    std::string entries;
    const auto add = [&](const char* name, const char* type, Bytes value) {
        put_text(entries, name);
        put_text(entries, type);
        put_text(entries, {reinterpret_cast<const char*>(value.data()), value.size()});
        ++count;
    };
    add("class", "string", bytes_of("level set"));
    if (!active.empty()) {
        add("file_bbox_max", "vec3i", bytes_of_value(glm::ivec3(active.max)));
        add("file_bbox_min", "vec3i", bytes_of_value(glm::ivec3(active.min)));
    }
    add("file_compression", "string", bytes_of("active values"));
    add("file_voxel_count", "int64", bytes_of_value(active_count));
    if (half) add("is_saved_as_half_float", "bool", bytes_of_value(true));
    add("name", "string", bytes_of("surface"));
    std::string out;
    put(out, count);
    return out + entries;
}

/// OpenVDB draws this at random; ours follows from the content, so that equal bakes are equal files.
std::string uuid_of(const std::vector<VdbNode>& nodes, std::string_view grid_head) {
    std::uint64_t hash = hash_bytes(bytes_of(grid_head));
    for (const VdbNode& node : nodes) hash = hash_value(node.at, hash_value(node.hash, hash));
    const std::string d = fmt::format("{:016x}{:016x}", hash, hash_value(hash));
    return fmt::format("{}-{}-4{}-8{}-{}", d.substr(0, 8), d.substr(8, 4), d.substr(13, 3), d.substr(17, 3),
                       d.substr(20));
}

Index3 upper_of(const VdbNode& node) { return floor_div(node.at, kUpperNodes); }

/// The nodes under one child of the root.
struct UpperNode {
    std::span<const VdbNode> nodes;
    std::string bytes;
};

std::vector<UpperNode> upper_nodes(const std::vector<VdbNode>& sorted) {
    std::vector<UpperNode> uppers;
    for (auto first = sorted.begin(); first != sorted.end();) {
        const Index3 upper = upper_of(*first);
        NodeTopology<kUpperNodes> topology;
        auto last = first;
        for (; last != sorted.end() && upper_of(*last) == upper; ++last)
            NodeTopology<kUpperNodes>::set(last->size() > 0 ? topology.children : topology.inside, last->at);
        std::string bytes;
        put(bytes, glm::ivec3(upper) * kUpperVoxels);
        uppers.push_back({{first, last}, bytes + topology.bytes()});
        first = last;
    }
    return uppers;
}

std::string grid_head(const Layout& layout, const std::vector<VdbNode>& nodes, std::size_t upper_count) {
    constexpr std::uint32_t kActiveMaskCompression = 2;
    const double voxel = layout.grid().voxel_size;
    std::string head;
    put(head, kActiveMaskCompression);
    head += grid_metadata(nodes, layout.encoding().precision == Precision::kF16);
    put_text(head, "UniformScaleMap");
    put(head, Vec3(voxel), Vec3(voxel), Vec3(1 / voxel), Vec3(1 / voxel * (1 / voxel)), Vec3(0.5 / voxel));
    // One buffer for each leaf; the background; no tiles in the root.
    put(head, std::uint32_t{1}, layout.quantizer(layout.grid().samples).stored_limit(), std::uint32_t{0},
        static_cast<std::uint32_t>(upper_count));
    return head;
}

std::string file_head(const std::string& uuid, bool half, std::uint64_t topology_size, std::uint64_t values_size) {
    std::string head;
    // The magic number, file version 224 from library 10.0, and a flag that the grids' offsets are given.
    put(head, std::int64_t{0x56444220}, std::uint32_t{224}, std::uint32_t{10}, std::uint32_t{0}, true);
    head += uuid;
    put(head, std::uint32_t{0}, std::uint32_t{1});  // No file metadata; one grid.
    put_text(head, "surface");
    put_text(head, half ? "Tree_float_5_4_3_HalfFloat" : "Tree_float_5_4_3");
    put_text(head, "");  // Not an instance of another grid.
    const std::uint64_t grid_start = head.size() + 3 * sizeof(std::uint64_t);
    put(head, grid_start, grid_start + topology_size, grid_start + topology_size + values_size);
    return head;
}

}  // namespace

VdbNode encode_vdb_node(const Layout& layout, const BrickSet& set, const Index3& at, std::vector<std::byte>& buffer) {
    using Topology = NodeTopology<kVdbNodeBricks>;
    const IndexBox whole = IndexBox{at, at + std::int64_t{1}}.scaled(kVdbNodeBricks);
    const IndexBox bricks = whole.clipped(set.box);
    Topology topology;
    std::vector<Index3> leaves;
    std::int64_t inside = 0;
    for_each_index_z_fastest(bricks, [&](const Index3& brick) {
        const std::uint32_t slot = set.slots[set.box.offset(brick)];
        if (slot == BrickSet::kOutside) return;
        Topology::set(slot == BrickSet::kInside ? topology.inside : topology.children, brick);
        slot == BrickSet::kInside ? void(++inside) : leaves.push_back(brick);
    });
    VdbNode node;
    node.at = at;
    node.inside = inside == whole.count();
    if (node.inside || (leaves.empty() && inside == 0)) return node;

    const std::string masks = topology.bytes();
    node.topology_size = masks.size() + leaves.size() * sizeof(VdbLeaf::Mask);
    std::byte* const start = room_in(buffer, node.topology_size + leaves.size() * sizeof(VdbLeaf)).data();
    std::byte* leaf_masks = std::ranges::copy(bytes_of(masks), start).out;
    std::byte* values = start + node.topology_size;
    const Quantizer quantizer = layout.quantizer(layout.grid().samples);
    const float limit = layout.grid().band_limit();
    VdbLeaf leaf;
    for (const Index3& brick : leaves) {
        make_vdb_leaf(set.bricks[set.slots[set.box.offset(brick)]], limit, leaf);
        leaf_masks = store(leaf_masks, leaf.active);
        values = store_leaf(values, leaf, quantizer);
        node.active_count += leaf.count;
        if (leaf.count > 0) node.active.add(active_box(leaf, brick));
    }
    node.values_size = values - start - node.topology_size;
    node.hash = hash_bytes({start, node.size()});
    return node;
}

void write_vdb(const Layout& layout, std::vector<VdbNode> nodes,
               const std::function<Bytes(std::uint64_t, std::size_t)>& fetch, const std::function<void(Bytes)>& write) {
    std::erase_if(nodes, [](const VdbNode& node) { return node.size() == 0 && !node.inside; });
    std::ranges::sort(nodes, {}, [](const VdbNode& node) {
        const Index3 upper = upper_of(node);
        return std::tuple(upper.x, upper.y, upper.z, node.at.x, node.at.y, node.at.z);
    });
    const std::vector<UpperNode> uppers = upper_nodes(nodes);
    const std::string head = grid_head(layout, nodes, uppers.size());
    std::uint64_t topology_size = head.size();
    std::uint64_t values_size = 0;
    for (const UpperNode& upper : uppers) topology_size += upper.bytes.size();
    for (const VdbNode& node : nodes) {
        topology_size += node.topology_size;
        values_size += node.values_size;
    }
    const bool half = layout.encoding().precision == Precision::kF16;
    write(bytes_of(file_head(uuid_of(nodes, head), half, topology_size, values_size) + head));
    for (const UpperNode& upper : uppers) {
        write(bytes_of(upper.bytes));
        for (const VdbNode& node : upper.nodes)
            if (node.topology_size > 0) write(fetch(node.offset, node.topology_size));
    }
    for (const VdbNode& node : nodes)
        if (node.values_size > 0) write(fetch(node.offset + node.topology_size, node.values_size));
}

}  // namespace kiln
