#pragma once

#include <cstddef>
#include <optional>

#include "inspect/lattice.h"
#include "mesh/level.h"

namespace kiln {

struct AgainstOptions {
    /// World units. By default what a bake promises: 0.001 voxel, a millionth of the distance, and its quantization.
    std::optional<double> tolerance;
    std::size_t samples = 100'000;  ///< Besides one for each brick that the field's surface touches.
    bool ignores_buried_faces = true;
};

/// How samples of a field differ from the distances to a level's triangles.
struct Agreement {
    std::size_t samples = 0;
    double tolerance = 0;
    std::size_t over_tolerance = 0;
    double mean = 0;
    double rms = 0;
    double percentile_99 = 0;
    double largest = 0;
    Vec3 largest_at{0};
    std::size_t largest_near = 0;        ///< The nearest of `Level::objects`.
    std::size_t under_buried_faces = 0;  ///< Deeper than the nearest triangle, which lies within the solid.

    /// Signs are judged over two voxels from any surface.
    struct Signs {
        std::size_t judged = 0;
        std::size_t wrong = 0;
    };
    Signs air;
    Signs solid;

    /// Real levels have ambiguous corners, so 0.5% of air and 2% of solid may have the other sign.
    bool passed() const {
        return over_tolerance == 0 && air.wrong * 200 <= air.judged && solid.wrong * 50 <= solid.judged;
    }
};

/// The samples are chosen near the level's faces, near the field's surface and all over, alike on every run.
Agreement check_against(const Lattice& lattice, const Level& level, const AgainstOptions& options,
                        const Progress& progress = {});

}  // namespace kiln
