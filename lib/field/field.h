#pragma once

#include <span>

#include "core/geometry.h"

namespace kiln {

/// A field's answer at one point, in world units, negative inside.
struct Sample {
    float distance = 0;
    float lower = 0;  ///< Equal to `distance` unless this is an estimate.
    float upper = 0;
    bool estimate = false;
};

/// A signed distance field: a baked volume or a scene. Safe from many threads; batches of about 256 points are fastest.
class Field {
public:
    virtual ~Field() = default;

    /// Where answers need not be estimates. Infinite for a scene that holds no volume.
    virtual Box domain() const = 0;

    /// A finite box around the surface, for framing and baking.
    virtual Box surface_bounds() const = 0;

    /// The spacing of the samples behind the answers; 0 where they are computed exactly.
    virtual double voxel_size() const = 0;

    virtual void sample(std::span<const Vec3> points, std::span<Sample> out) const = 0;
};

}  // namespace kiln
