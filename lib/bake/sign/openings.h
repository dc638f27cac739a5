#pragma once

#include <functional>
#include <vector>

#include "bake/sign/tile.h"
#include "mesh/bvh.h"

namespace kiln {

/// The winding number of the caps that close a shell's holes. Taken from the count of crossings, it leaves the
/// generalized winding number of the real faces. Far caps are merged into dipoles (Barill and others, 2018) and far
/// ones' sums interpolated, so that work at single samples is done only beside the caps' edges.
struct Openings {
    /// A tree node's caps as seen from afar.
    struct Dipole {
        Vec3 centre;
        Vec3 area_vector;
        double area;
        double radius;
    };

    /// `strictness` scales how far away a cap must be before it is approximated; 1 errs by a few hundredths.
    Openings(const std::vector<Corners>& triangles, double strictness);

    /// At `point`, nudged; within about a tenth.
    double winding_at(const Vec3& point) const;

    /// Sets the samples of `tile` whose count of crossings, less this winding number, exceeds `threshold`.
    /// `at_least(n)` gives the samples with a count of n or more.
    void mark(const Index3& tile, double threshold, const std::function<const TileBits&(int)>& at_least,
              TileBits& inside) const;

    double strictness;
    std::uint64_t hash;  ///< Of the triangles, in their order.
    Bvh tree;
    std::vector<Corners> caps;  ///< By slot.
    RawVector<Dipole> dipoles;
};

}  // namespace kiln
