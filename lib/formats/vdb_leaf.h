#pragma once

#include <array>
#include <cstdint>

#include "core/bricks.h"

namespace kiln {

/// A brick in OpenVDB's order, z fastest: a mask word for each x.
struct VdbLeaf {
    using Mask = std::array<std::uint64_t, kBrickSide>;

    Mask active;   ///< Within the band.
    Mask outside;  ///< At +limit.
    int count;     ///< Of active voxels.
    /// The active values, with room for a last vector to spill.
    std::array<float, kBrickSamples + 16> values;
};

void make_vdb_leaf(const Brick& brick, float limit, VdbLeaf& leaf);

}  // namespace kiln
