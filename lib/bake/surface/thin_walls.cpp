#include "bake/surface/thin_walls.h"

#include "bake/sign/roles.h"
#include "core/parallel.h"

namespace kiln {
namespace {

// In voxels. Interpolation turns negative within any wall thicker than one, at any angle.
constexpr double kThin = 1.02;
// The cosine between the normals of a wall's two sides is under this. Blunter wedges are corners of thick solids.
constexpr float kOpposed = -0.7F;
// A face up to this many voxels long is judged at its centroid.
constexpr double kSmallFace = 1.5;
// No wall is likely to lie along this direction.
const Vec3f kPreferred(0.2673F, 0.9045F, 0.3323F);

/// The range of some faces' normals; empty if none of them has air in front.
struct Normals {
    Vec3f min{2};
    Vec3f max{-2};

    bool empty() const { return min.x > max.x; }
    bool may_oppose(const Normals& other) const {
        const Vec3f least = lesser(lesser(min * other.min, min * other.max), lesser(max * other.min, max * other.max));
        return least.x + least.y + least.z < kOpposed && !other.empty();
    }
};

/// Faces that can be the far side of a wall.
struct FarSides {
    const Mesh& mesh;
    const Bvh& tree;
    bool always_lose;
    std::vector<Vec3f> normals;  ///< By slot; zero for a face that does not count.
    std::vector<Normals> ranges;

    FarSides(const Mesh& faces, const Bvh& faces_tree, std::span<const Cover> covers)
        : mesh(faces), tree(faces_tree), always_lose(covers.empty()), normals(faces.faces.size()) {
        ranges = tree.summarize(
            [&](std::uint32_t slot) {
                if (!covers.empty() && covers[tree.item(slot)] != Cover::kExposed) return Normals{};
                normals[slot] = normal_of(corners(slot));
                return Normals{normals[slot], normals[slot]};
            },
            [](const Normals& a, const Normals& b) { return Normals{lesser(a.min, b.min), greater(a.max, b.max)}; });
    }

    Corners corners(std::uint32_t slot) const { return mesh.corners(mesh.faces[tree.item(slot)]); }

    /// Calls `visit(slot)`, until it returns true, for the faces in `box` that may oppose `near`.
    template <class Visit>
    bool any_opposing(const Box& box, const Normals& near, const Visit& visit) const {
        const Bvh::Bounds query = tree.local(box);
        bool done = false;
        tree.walk([&](std::uint32_t index) {
            if (done || !tree.node(index).bounds.overlaps(query) || !near.may_oppose(ranges[index])) return false;
            if (tree.is_leaf(index))
                for (std::uint32_t slot = tree.node(index).first; slot < tree.end_slot(index) && !done; ++slot)
                    done = tree.slot_bounds(slot).overlaps(query) && near.may_oppose({normals[slot], normals[slot]}) &&
                           visit(slot);
            return true;
        });
        return done;
    }
};

/// The space that a face, or a part of it, sweeps on its way through a thin wall.
Box swept(const Box& box, const Vec3& normal) {
    Box space = box.grown(kGap);
    space.add(Box{box.min - kThin * normal, box.max - kThin * normal});
    return space;
}

bool is_hit_from_behind(const Corners& far, const Vec3& from, const Vec3& normal) {
    const Vec3 far_normal = area_vector_of(far);
    const double depth = glm::dot(from - far[0], far_normal) / glm::dot(normal, far_normal);
    if (depth < -kGap || depth > kThin) return false;
    for (int i = 0; i < 3; ++i)
        if (glm::dot(glm::cross(far[(i + 1) % 3] - far[i], from - far[i]), normal) > 0) return false;
    return true;
}

/// Appends the thin parts of one face.
void add_thin_parts(const Corners& face, const Vec3f& rounded_normal, std::span<const FarSides* const> sides,
                    std::vector<Corners>& out) {
    const Plane plane{face[0], rounded_normal};
    const Box box = box_of(face);
    const bool small = max_component(box.size()) <= kSmallFace;
    const Vec3 centroid = centroid_of(face);
    const double area = area_of(face);
    const std::size_t first = out.size();
    double thin_area = 0;
    for (const FarSides* far : sides) {
        const auto covers_face = [&](std::uint32_t slot) {
            if (!far->always_lose && glm::dot(far->normals[slot], kPreferred) > glm::dot(rounded_normal, kPreferred))
                return false;
            if (small) return is_hit_from_behind(far->corners(slot), centroid, plane.normal);
            Polygon part = clip(polygon_of(far->corners(slot)), {plane.point + kGap * plane.normal, plane.normal});
            part = clip(part, {plane.point - kThin * plane.normal, -plane.normal});
            for (int i = 0; i < 3 && !part.empty(); ++i)
                part = clip(part, {face[i], glm::cross(face[(i + 1) % 3] - face[i], plane.normal)});
            for (Vec3& corner : part) corner -= plane.height_of(corner) * plane.normal;
            const double part_area = area_of(part);
            if (part_area < std::min(1e-3, 1e-2 * area)) return false;
            for (std::size_t i = 2; i < part.size(); ++i)
                if (const Corners piece{part[0], part[i], part[i - 1]}; area_of(piece) > 1e-3 * part_area)
                    out.push_back(piece);
            thin_area += part_area;
            return std::abs(thin_area - area) < std::min(0.25, 0.25 * area);
        };
        if (far->any_opposing(swept(small ? Box{centroid, centroid} : box, plane.normal),
                              {rounded_normal, rounded_normal}, covers_face)) {
            out.resize(first);
            return out.push_back(face);
        }
    }
}

}  // namespace

Mesh find_thin_walls(const Mesh& faces, const Bvh& tree, std::span<const Cover> covers, const Mesh& seals) {
    const Bvh seal_tree(seals);
    const FarSides exposed(faces, tree, covers);
    const FarSides sealed(seals, seal_tree, {});
    const auto thin = parallel_collect<Corners>(tree.node_count(), 64, [&](std::size_t leaf, auto& out) {
        if (!tree.is_leaf(leaf) || exposed.ranges[leaf].empty()) return;
        const Box around = tree.world(tree.node(leaf).bounds).grown(kThin);
        boost::container::small_vector<const FarSides*, 2> sides;
        for (const FarSides* far : {&exposed, &sealed})
            if (far->any_opposing(around, exposed.ranges[leaf], [](std::uint32_t) { return true; }))
                sides.push_back(far);
        for (std::uint32_t slot = tree.node(leaf).first; slot < tree.end_slot(leaf) && !sides.empty(); ++slot)
            if (exposed.normals[slot] != Vec3f(0))
                add_thin_parts(exposed.corners(slot), exposed.normals[slot], {sides.data(), sides.size()}, out);
    });
    Mesh walls;
    for (const Corners& corners : thin) append_face(walls, corners);
    return walls;
}

}  // namespace kiln
