#pragma once

#include <cstddef>
#include <vector>

#include "core/files.h"
#include "formats/engine.h"

namespace kiln::render {

/// What sdf-query found, to be drawn over the level. In world units.
struct Marks {
    enum class Verdict { kClear, kNear, kHit };

    /// A body or a contact, with the normal of the surface there if that is known.
    struct Spot {
        Vec3 position{0};
        Vec3 normal{0};
        Verdict verdict = Verdict::kHit;
    };

    std::vector<std::vector<Vec3>> tracks;
    std::vector<Spot> spots;

    bool empty() const { return tracks.empty() && spots.empty(); }
};

/// Adds the tracks and contacts in a file that sdf-query wrote, in `axes`. Throws InputError.
void read_marks(const Path& path, const EngineAxes& axes, Marks& marks);

}  // namespace kiln::render
