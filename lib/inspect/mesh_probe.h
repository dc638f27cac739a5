#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "mesh/bvh.h"
#include "mesh/mesh.h"

namespace kiln {

struct SurfacePoint {
    Vec3 position;
    std::uint32_t face;
};

/// `count` points spread evenly over the area of `mesh`, the same on every run. None if it has no area.
std::vector<SurfacePoint> spread_over(const Mesh& mesh, std::size_t count);

/// Plain double-precision queries on triangles. They share no geometry with the baker, so that they can check it.
class MeshProbe {
public:
    struct Hit {
        double t;
        std::uint32_t face;
    };

    /// `mesh` must outlive the probe.
    explicit MeshProbe(const Mesh& mesh);

    SurfacePoint closest(const Vec3& point) const;

    /// The first face along a ray within `reach`, from either side, among those that `counts`.
    std::optional<Hit> cast(const Vec3& origin, const Vec3& direction, double reach = kInfinity,
                            const std::function<bool(const Hit&)>& counts = {}) const;

    /// The generalized winding number, summed over every face.
    double winding(const Vec3& point) const;

    Vec3 normal(std::uint32_t face) const { return normal_of(mesh_.corners(mesh_.faces[face])); }

private:
    /// The boxes of long diagonal faces all overlap, so the tree holds such a face as several stretches of its length.
    struct Stretch {
        std::uint32_t face;
        std::uint16_t index, count;
    };

    const Mesh& mesh_;
    std::vector<Stretch> stretches_;
    Bvh tree_;
};

}  // namespace kiln
