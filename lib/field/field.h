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

/// A ray, or a sphere that moves along one.
struct Ray {
    Vec3 origin{0};
    Vec3 direction{0, 0, 1};   ///< Of unit length.
    double reach = kInfinity;  ///< How far to look.
    double radius = 0;
};

struct Hit {
    double t = kInfinity;  ///< The distance to the first contact; 0 where the ray starts in contact.
    int steps = 0;         ///< The work that it took.

    bool found() const { return t < kInfinity; }
};

/// A signed distance field: a baked volume or a scene. Safe from many threads; batches of about 256 points are fastest.
/// Each `out` is as long as its input. A missing or damaged chunk throws InputError.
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

    /// Unit vectors along which the distance grows. By default, `difference_normals` with a small step.
    virtual void normals(std::span<const Vec3> points, std::span<Vec3f> out) const;

    /// Both at once, which is faster in a volume.
    virtual void sample_with_normals(std::span<const Vec3> points, std::span<Sample> samples,
                                     std::span<Vec3f> out) const {
        normals(points, out);
        sample(points, samples);
    }

    /// Finds where each ray first comes within its radius of a solid, and never steps over a wall. By default this
    /// is sphere tracing on `Sample::lower`; a volume is exact and far faster, as it skips its empty bricks.
    virtual void cast(std::span<const Ray> rays, std::span<Hit> out) const;

    /// Says that queries along this polyline will follow, so that what they need can load meanwhile.
    virtual void read_ahead(std::span<const Vec3> /*path*/) const {}

    /// A value that the distance to the real surface cannot be below: `Sample::lower` less what interpolation adds.
    virtual double assured_distance(const Sample& sample) const;

    /// Within this distance of a surface, no answer in the domain is an estimate.
    virtual double exact_reach() const { return kInfinity; }

    /// Whether the field may not fit its memory budget, so that it pays to sort scattered queries by place.
    virtual bool exceeds_memory() const { return false; }

    /// The magnitude beyond which nothing is known, as in a narrow band that has no coarse field.
    virtual double distance_limit() const { return kInfinity; }

    /// A length too small to matter at this field's scale.
    double precision() const;

    Sample sample_at(const Vec3& point) const;
    Vec3 normal_at(const Vec3& point) const;
    Hit cast_one(const Ray& ray) const;
};

/// Normals from the distances `step` world units to either side. A longer step smooths over more detail.
void difference_normals(const Field& field, std::span<const Vec3> points, std::span<Vec3f> out, double step);

}  // namespace kiln
