#pragma once

#include <cstdint>
#include <vector>

#include "inspect/lattice.h"

namespace kiln {

/// By how much two samples may differ.
struct Tolerance {
    double distance = 0;
    double relative = 0;  ///< And this share of their magnitude.
};

/// The samples of some part of space that differ by more than the tolerance.
struct Change {
    std::int64_t differing = 0;
    std::int64_t became_solid = 0;
    std::int64_t became_air = 0;
    Box box;
    Box surface_box;  ///< Of those whose sign differs.
    double largest = 0;
    Vec3 largest_at{0};
};

struct Difference {
    std::int64_t compared = 0;
    double mean = 0;                   ///< Of the magnitudes of all differences.
    Change total;                      ///< Its `largest` counts differences within the tolerance too.
    std::vector<Change> regions;       ///< Apart from each other by blocks, most differing samples first.
    std::int64_t unmatched_solid = 0;  ///< Solid samples that lie in only one of the two.

    bool passed() const { return total.differing == 0 && unmatched_solid == 0 && compared > 0; }
};

/// Compares every sample that two fields on one lattice share. Magnitudes count up to the narrower band.
Difference compare_fields(const Lattice& before, const Lattice& after, const Tolerance& tolerance,
                          const Progress& progress = {});

}  // namespace kiln
