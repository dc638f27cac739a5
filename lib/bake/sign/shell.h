#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bake/sign/tile.h"
#include "mesh/bvh.h"
#include "mesh/topology/parts.h"

namespace kiln {

/// Where a line along an axis passes through a triangle.
struct Crossing {
    double at;
    int step;  ///< +1 where going up the axis enters through the front, else -1.
};

/// The crossing of the line through `point`, nudged. A line through a shared edge crosses exactly one of its faces.
template <int kAxis>
std::optional<Crossing> cross_along(const Corners& t, const Vec3& point) {
    // Named as if the axis were x.
    constexpr int kY = (kAxis + 1) % 3;
    constexpr int kZ = (kAxis + 2) % 3;
    const auto relative = [&](const Vec3& corner) {
        return std::pair(corner[kY] - point[kY] - kNudge[kY], corner[kZ] - point[kZ] - kNudge[kZ]);
    };
    const auto [ay, az] = relative(t[0]);
    const auto [by, bz] = relative(t[1]);
    const auto [cy, cz] = relative(t[2]);
    // Each is exactly the negative of what the face across that edge computes.
    const double a = by * cz - bz * cy;
    const double b = cy * az - cz * ay;
    const double c = ay * bz - az * by;
    const auto is_left = [](double area, double dy, double dz) {
        return area != 0 ? area > 0 : dz != 0 ? dz < 0 : dy > 0;
    };
    const bool left = is_left(a, cy - by, cz - bz);
    if (left != is_left(b, ay - cy, az - cz) || left != is_left(c, by - ay, bz - az) || a + b + c == 0) return {};
    const double first = t[0][kAxis];
    return Crossing{first + (b * (t[1][kAxis] - first) + c * (t[2][kAxis] - first)) / (a + b + c) - kNudge[kAxis],
                    left ? -1 : 1};
}

/// A mesh, in voxels, with every part closed by added triangles. Counting crossings then gives each part's winding
/// number but for the solid angle of its caps (Martens, Trettner and Bessmeltsev; Jacobson, Kavan and Sorkine-Hornung).
struct Shell {
    Mesh mesh;  ///< The real faces, then the fillers of cracks, then the caps of holes by part.
    std::size_t real_faces = 0;
    std::vector<std::uint32_t> part_of;
    std::vector<std::uint32_t> first_cap;  ///< For each part, and one past the last.
    Bvh tree;
    RawVector<std::uint64_t> part_bits;  ///< `node_bits` of `bit_of_part`.

    static std::uint64_t bit_of_part(std::uint32_t part) { return std::uint64_t{1} << part % 64; }

    /// Holes narrower than `slit_width` are filled like cracks.
    Shell(Mesh faces, Parts parts, double slit_width);

    std::uint32_t part_count() const { return static_cast<std::uint32_t>(first_cap.size() - 1); }
    Corners corners(std::size_t face) const { return mesh.corners(mesh.faces[face]); }
    Box bounds() const { return tree.node_count() > 0 ? tree.world(tree.node(0).bounds) : Box{Vec3(0), Vec3(0)}; }
    bool is_cap(std::size_t face) const { return face >= first_cap[0]; }

    /// Appends the part's caps that are wide enough to have a solid angle.
    void append_caps(std::uint32_t part, std::vector<Corners>& caps) const;

    /// For each node of the tree, the union of `bits_of(part)` over the faces below it.
    template <class BitsOf>
    RawVector<std::uint64_t> node_bits(const BitsOf& bits_of) const {
        return tree.summarize([&](std::uint32_t slot) -> std::uint64_t { return bits_of(part_of[tree.item(slot)]); },
                              std::bit_or());
    }

    /// Calls `visit(part, step)` along a ray from `point` to the nearest face of `within`. The steps of a part that
    /// lies in `within` add up to how often it encloses the point. Skips nodes for which `enters(node)` is false,
    /// and parts for which `counts(part)` is.
    template <class Enters, class Counts, class Visit>
    void cast(const Vec3& point, const Box& within, Enters&& enters, Counts&& counts, Visit&& visit) const {
        const Vec3 room = lesser(point - within.min, within.max - point);
        const int axis = room.x <= room.y && room.x <= room.z ? 0 : room.y <= room.z ? 1 : 2;
        const bool backwards = point[axis] < within.centre()[axis];
        Box ray{point, point};
        (backwards ? ray.min : ray.max)[axis] += (backwards ? -1 : 1) * std::max(room[axis], 0.0);
        const auto cross = axis == 0 ? cross_along<0> : axis == 1 ? cross_along<1> : cross_along<2>;
        tree.overlapping(ray.grown(1e-5), enters, [&](std::uint32_t face) {
            if (!counts(part_of[face])) return;
            const auto crossing = cross(corners(face), point);
            if (crossing && (crossing->at < point[axis]) == backwards)
                visit(part_of[face], backwards ? crossing->step : -crossing->step);
        });
    }
};

}  // namespace kiln
