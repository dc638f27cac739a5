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
// A face that points this far from it loses to any opposed face.
constexpr float kAlwaysLoses = -0.4F;
// Up to this many, the faces of a leaf share one search.
constexpr std::size_t kFewFarSides = 200;

/// The range of some faces' normals; empty if none of them has air in front.
struct Normals {
    Vec3f min{2};
    Vec3f max{-2};

    bool empty() const { return min.x > max.x; }
    bool may_oppose(const Vec3f& normal) const {
        const Vec3f least = lesser(min * normal, max * normal);
        return least.x + least.y + least.z < kOpposed;
    }
    bool may_oppose(const Normals& other) const {
        const Vec3f least = lesser(lesser(min * other.min, min * other.max), lesser(max * other.min, max * other.max));
        return least.x + least.y + least.z < kOpposed && !other.empty();
    }
};

/// Faces that can be the far side of a wall.
struct FarSides {
    const Triangles& faces;
    const Bvh& tree;
    bool always_lose;
    std::vector<Vec3f> normals;  ///< By slot; zero for a face that does not count.
    RawVector<Normals> ranges;

    FarSides(const Triangles& all, const Bvh& their_tree, std::span<const Cover> covers)
        : faces(all), tree(their_tree), always_lose(covers.empty()), normals(all.count) {
        ranges = tree.summarize(
            [&](std::uint32_t slot) {
                if (!covers.empty() && covers[tree.item(slot)] != Cover::kExposed) return Normals{};
                normals[slot] = normal_of(corners(slot));
                return Normals{normals[slot], normals[slot]};
            },
            [](const Normals& a, const Normals& b) { return Normals{lesser(a.min, b.min), greater(a.max, b.max)}; });
    }

    Corners corners(std::uint32_t slot) const { return faces.corners(tree.item(slot)); }

    /// Appends the slots of the faces in `box` that may oppose `near`. Gives up, returning false, past `most`.
    bool collect(const Box& box, const Normals& near, std::size_t most, std::vector<std::uint32_t>& slots) const {
        const Bvh::Bounds query = tree.local(box);
        tree.walk([&](std::uint32_t index) {
            if (!tree.node(index).bounds.overlaps(query) || slots.size() > most || !near.may_oppose(ranges[index]))
                return false;
            if (tree.is_leaf(index))
                for (std::uint32_t slot = tree.node(index).first; slot < tree.end_slot(index); ++slot)
                    if (tree.slot_bounds(slot).overlaps(query) && near.may_oppose(normals[slot])) slots.push_back(slot);
            return true;
        });
        return slots.size() <= most;
    }
};

/// The space that faces sweep on its way through a thin wall.
Box swept(const Box& box, const Normals& normals) {
    Box space = box.grown(kGap);
    space.add(Box{box.min - kThin * Vec3(normals.max), box.max - kThin * Vec3(normals.min)});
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

/// The part of `face` that has `far` at most a thin wall behind it, turned over.
Polygon thin_part(const Corners& face, const Vec3& normal, const Corners& far) {
    const Plane plane{face[0], normal};
    const auto [low, high] = heights_of(far, plane);
    if (low > kGap || high < -kThin) return {};
    std::array<Plane, 3> sides;
    for (int i = 0; i < 3; ++i) {
        sides[i] = {face[i], glm::cross(face[(i + 1) % 3] - face[i], normal)};
        if (heights_of(far, sides[i]).first >= 0) return {};
    }
    Polygon part = polygon_of(far);
    if (high > kGap) part = clip(part, {plane.point + kGap * normal, normal});
    if (low < -kThin) part = clip(part, {plane.point - kThin * normal, -normal});
    for (const Plane& side : sides) part = clip(part, side);
    for (Vec3& corner : part) corner -= plane.height_of(corner) * normal;
    return part;
}

/// Appends the thin parts of one face. `nearby` holds the far sides that may matter, or is null for a search.
void add_thin_parts(const Corners& face, const Vec3f& normal, const FarSides& far,
                    const std::vector<std::uint32_t>* nearby, std::vector<Corners>& out) {
    const bool small = max_component(box_of(face).size()) <= kSmallFace;
    const Vec3 centroid = centroid_of(face);
    const Box space = swept(small ? Box{centroid, centroid} : box_of(face), {normal, normal});
    thread_local std::vector<std::uint32_t> found;
    if (nearby == nullptr) {
        found.clear();
        far.collect(space, {normal, normal}, far.normals.size(), found);
    }
    const Bvh::Bounds query = far.tree.local(space);
    const double area = area_of(face);
    const std::size_t first = out.size();
    double thin_area = 0;
    for (const std::uint32_t slot : nearby != nullptr ? *nearby : found) {
        if (glm::dot(far.normals[slot], normal) >= kOpposed || !far.tree.slot_bounds(slot).overlaps(query)) continue;
        if (!far.always_lose && glm::dot(far.normals[slot], kPreferred) > glm::dot(normal, kPreferred)) continue;
        if (small) {
            if (is_hit_from_behind(far.corners(slot), centroid, normal)) return out.push_back(face);
            continue;
        }
        const Polygon part = thin_part(face, normal, far.corners(slot));
        const double part_area = area_of(part);
        if (part_area < std::min(1e-3, 1e-2 * area)) continue;
        thin_area += part_area;
        if (std::abs(thin_area - area) < std::min(0.25, 0.25 * area)) {
            out.resize(first);
            return out.push_back(face);
        }
        for (std::size_t i = 2; i < part.size(); ++i)
            if (const Corners piece{part[0], part[i], part[i - 1]}; area_of(piece) > 1e-3 * part_area)
                out.push_back(piece);
    }
}

}  // namespace

std::vector<Corners> find_thin_walls(const Triangles& faces, const Bvh& tree, std::span<const Cover> covers,
                                     const Triangles& seals) {
    const Bvh seal_tree = seals.make_tree();
    const FarSides exposed(faces, tree, covers);
    const FarSides sealed(seals, seal_tree, {});
    return parallel_collect<Corners>(tree.node_count(), 64, [&](std::size_t leaf, auto& out) {
        if (!tree.is_leaf(leaf) || exposed.ranges[leaf].empty()) return;
        const Box around = swept(tree.world(tree.node(leaf).bounds), exposed.ranges[leaf]);
        thread_local std::vector<std::uint32_t> nearby;
        for (const FarSides* far : {&exposed, &sealed}) {
            nearby.clear();
            const bool shared = far->collect(around, exposed.ranges[leaf], kFewFarSides, nearby);
            for (std::uint32_t slot = tree.node(leaf).first; slot < tree.end_slot(leaf) && !nearby.empty(); ++slot) {
                const Vec3f& normal = exposed.normals[slot];
                const bool may_win = far->always_lose || glm::dot(normal, kPreferred) > kAlwaysLoses;
                if (may_win && normal != Vec3f(0))
                    add_thin_parts(exposed.corners(slot), normal, *far, shared ? &nearby : nullptr, out);
            }
        }
    });
}

void append_as_thin_walls(const Box& speck, std::vector<Corners>& walls) {
    const Box box = speck.grown(kGap);
    for (int axis = 0; axis < 3; ++axis) {
        Vec3 u(0);
        Vec3 v(0);
        u[(axis + 1) % 3] = box.size()[(axis + 1) % 3];
        v[(axis + 2) % 3] = box.size()[(axis + 2) % 3];
        walls.push_back({box.max, box.max - u, box.max - u - v});
        walls.push_back({box.max, box.max - u - v, box.max - v});
    }
}

}  // namespace kiln
