#pragma once

// Writes OpenVDB's file format. The library's own writer is serial, needs the whole tree in memory, ignores write
// errors and takes 40 ms to load; here the nodes are encoded apart, in any order, and joined at the end.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/bricks.h"
#include "formats/layout.h"

namespace kiln {

/// Bricks along a side of the tree's lower internal nodes. A brick is a leaf.
inline constexpr int kVdbNodeBricks = 16;

/// OpenVDB counts voxels in 32 bits.
inline constexpr std::int64_t kMaxVdbIndex = std::int64_t{1} << 30;

/// An encoded lower node: its topology followed by its leaves' values. One without leaves may have no bytes.
struct VdbNode {
    Index3 at{0};
    bool inside = false;       ///< Where it has no bytes: whether it is wholly inside, and not wholly outside.
    std::uint64_t offset = 0;  ///< Where the caller keeps its bytes.
    std::uint32_t topology_size = 0;
    std::uint32_t values_size = 0;
    std::uint64_t hash = 0;
    std::int64_t active_count = 0;
    Box active;  ///< In voxels.

    std::size_t size() const { return std::size_t{topology_size} + values_size; }
};

/// Encodes the bricks of `set` that lie in node `at` into the start of `buffer`, which only grows.
VdbNode encode_vdb_node(const Layout& layout, const BrickSet& set, const Index3& at, std::vector<std::byte>& buffer);

/// Gives `write` the file's bytes in order. `fetch` returns the nodes' bytes by offset and size.
void write_vdb(const Layout& layout, std::vector<VdbNode> nodes,
               const std::function<Bytes(std::uint64_t, std::size_t)>& fetch, const std::function<void(Bytes)>& write);

}  // namespace kiln
