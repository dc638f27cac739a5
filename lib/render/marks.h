#pragma once

#include <span>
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

/// The tracks and contacts in files that sdf-query wrote, in `axes`. Throws InputError.
Marks read_marks(std::span<const Path> files, const EngineAxes& axes);

}  // namespace kiln::render
