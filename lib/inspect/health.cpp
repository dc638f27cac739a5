#include "inspect/health.h"

#include <algorithm>
#include <cmath>

#include "inspect/mesh_probe.h"
#include "mesh/topology/disjoint_sets.h"
#include "mesh/topology/parts.h"
#include "mesh/topology/weld.h"

namespace kiln {
namespace {

constexpr std::size_t kMostFindings = 5;
constexpr std::size_t kWallSamples = 30'000;
/// Of the level's longest side: the gap that a bake at resolution 1000 ignores.
constexpr double kCrackWidth = 1e-5;
constexpr double kLeastResolution = 128, kMostResolution = 2048;

/// Names the object of a vertex. Repairs renumber faces, but each object's vertices stay together and in order.
class Owners {
public:
    explicit Owners(const Level& level) {
        for (std::size_t i = 0; i < level.objects.size(); ++i) {
            std::uint32_t last = 0;
            for (const Face& face :
                 std::span(level.mesh.faces).subspan(level.objects[i].first_face, level.objects[i].face_count))
                last = std::max({last, face[0], face[1], face[2]});
            if (level.objects[i].face_count > 0) last_vertices_.emplace_back(last, i);
        }
    }

    /// Welding only moves a corner to an earlier vertex, so the latest is most likely the face's own.
    std::size_t of(const Face& face) const {
        return std::ranges::lower_bound(last_vertices_, std::pair(std::ranges::max(face), std::size_t{0}))->second;
    }

private:
    std::vector<std::pair<std::uint32_t, std::size_t>> last_vertices_;
};

void count_edges(const Mesh& mesh, Health& health) {
    for_each_edge(mesh, [&](std::span<const HalfEdge> edge) {
        health.boundary_edges += edge.size() == 1 ? 1 : 0;
        health.non_manifold_edges += edge.size() > 2 ? 1 : 0;
    });
}

void count_parts(const Mesh& mesh, const Parts& parts, Health& health) {
    struct Part {
        bool open = false;
        std::optional<Vec3> origin;
        double volume = 0;
        double area = 0;
    };
    std::vector<Part> all(parts.count);
    for (const HalfEdge& half : parts.boundary) all[parts.part_of[half.face]].open = true;
    for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
        Part& part = all[parts.part_of[face]];
        const Corners t = mesh.corners(mesh.faces[face]);
        if (!part.origin) part.origin = t[0];
        part.volume += glm::dot(t[0] - *part.origin, area_vector_of(t)) / 3;
        part.area += area_of(t);
    }
    health.parts = parts.count;
    health.open_parts = std::ranges::count(all, true, &Part::open);
    // A two-sided sheet is closed too, with a volume that is only rounding.
    health.inward_parts = std::ranges::count_if(
        all, [](const Part& part) { return !part.open && part.volume < -1e-6 * std::pow(part.area, 1.5); });
}

void find_holes(const Mesh& mesh, const Parts& parts, const Owners& owners, Health& health) {
    DisjointSets borders(mesh.vertices.size());
    for (const HalfEdge& half : parts.boundary) borders.join(half.from, half.to);
    std::vector<Finding> holes;
    std::vector<std::uint32_t> hole_number(mesh.vertices.size());
    for (const HalfEdge& half : parts.boundary) {
        std::uint32_t& number = hole_number[borders.find(half.from)];
        if (number == 0) {
            holes.push_back({0, mesh.vertices[half.from], owners.of(mesh.faces[half.face])});
            number = holes.size();
        }
        holes[number - 1].size += glm::distance(mesh.vertices[half.from], mesh.vertices[half.to]);
    }
    health.holes = holes.size();
    std::ranges::sort(holes, std::greater(), &Finding::size);
    holes.resize(std::min(holes.size(), kMostFindings));
    health.largest_holes = std::move(holes);
}

/// A wall's thickness is the way from a face straight back to an opposite face of the same part.
void measure_walls(const Mesh& mesh, const Parts& parts, const Owners& owners, double crack_width, Health& health) {
    const MeshProbe probe(mesh);
    std::vector<Box> part_boxes(parts.count);
    for (std::size_t face = 0; face < mesh.faces.size(); ++face)
        part_boxes[parts.part_of[face]].add(box_of(mesh.corners(mesh.faces[face])));
    const std::vector<SurfacePoint> points = spread_over(mesh, kWallSamples);
    std::vector<Finding> walls = parallel_collect<Finding>(points.size(), 256, [&](std::size_t i, auto& out) {
        const SurfacePoint& point = points[i];
        const Vec3 inward = -probe.normal(point.face);
        const double reach = glm::length(part_boxes[parts.part_of[point.face]].size());
        const auto exit = probe.cast(point.position, inward, reach, [&](const MeshProbe::Hit& hit) {
            return hit.face != point.face && parts.part_of[hit.face] == parts.part_of[point.face];
        });
        // Faces at an angle form a wedge, which is thin at its edge at any scale.
        if (exit && exit->t > crack_width && glm::dot(probe.normal(exit->face), inward) > 0.985)
            out.push_back({exit->t, point.position, owners.of(mesh.faces[point.face])});
    });
    if (walls.empty()) return;
    std::ranges::sort(walls, {}, &Finding::size);
    health.thin_wall = walls[walls.size() / 20].size;
    for (const Finding& wall : walls)
        if (health.thinnest_walls.size() < kMostFindings &&
            std::ranges::count(health.thinnest_walls, wall.object, &Finding::object) == 0)
            health.thinnest_walls.push_back(wall);
}

}  // namespace

Health check_health(const Level& level) {
    Health health;
    Mesh mesh = level.mesh;
    const double side = max_component(mesh.bounds().size());
    weld(mesh);
    health.collapsed_faces = remove_collapsed_faces(mesh).size();
    if (mesh.faces.empty()) return health;
    count_edges(mesh, health);
    health.doubled_faces = remove_duplicate_faces(mesh);
    const Parts parts = repair_into_parts(mesh, kCrackWidth * side);
    health.flipped_faces = parts.flipped_faces;

    const Owners owners(level);
    count_parts(mesh, parts, health);
    find_holes(mesh, parts, owners, health);
    measure_walls(mesh, parts, owners, kCrackWidth * side, health);

    // Two voxels across a wall keep its shape. A power of two rarely changes when the level is edited.
    const double wanted = std::clamp(1.0001 * health.thin_wall.value_or(kInfinity) / 2, 2 * side / kMostResolution,
                                     side / kLeastResolution);
    health.suggested_voxel_size = std::exp2(std::floor(std::log2(wanted)));
    return health;
}

}  // namespace kiln
