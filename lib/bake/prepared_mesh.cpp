#include "bake/prepared_mesh.h"

#include <fmt/core.h>

#include "bake/surface/burial.h"
#include "bake/surface/cells.h"
#include "bake/surface/thin_walls.h"
#include "core/error.h"
#include "mesh/topology/weld.h"

namespace kiln {
namespace {

// In voxels. Within this span, positions and the midpoints between them are exact in single precision.
constexpr double kMostSpan = 1 << 22;
// Beyond this, double precision no longer holds a position to a ten-thousandth of a voxel.
constexpr double kMostCoordinate = 1e11;
constexpr double kWidestCrack = 0.5;
constexpr double kWidestSlit = 0.25;

Box box_of(const Grid& grid) { return {Vec3(grid.samples.begin), Vec3(grid.samples.end)}; }

void scale_to_voxels(Mesh& mesh, const Grid& grid) {
    parallel_each(mesh.vertices.size(), 16384, [&](std::size_t i) { mesh.vertices[i] /= grid.voxel_size; });
    Box all = mesh.bounds();
    all.add(box_of(grid));
    const double excess =
        std::max(max_component(all.size()) / kMostSpan, max_component(greater(all.max, -all.min)) / kMostCoordinate);
    if (!(excess <= 1))
        throw InputError(
            fmt::format("the geometry and the bounds together reach too far for voxels of {:g}: at most {:.0f} voxels "
                        "across and {:g} from the origin; "
                        "leave far objects out with --exclude, or use --voxel-size {:.3g} or more",
                        grid.voxel_size, kMostSpan, kMostCoordinate, grid.voxel_size * excess * 1.01));
}

void count_findings(const std::vector<Role>& roles, const Surface& surface, SignReport& report) {
    report.parts = roles.size();
    report.uncut_faces = surface.uncut_faces;
    report.open_parts = std::ranges::count_if(roles, &Role::open);
    report.rooms = std::ranges::count_if(roles, &Role::room);

    report.buried_faces = std::ranges::count_if(surface.covers, is_buried);
    std::size_t last = surface.covers.size();
    for (const Piece& piece : surface.pieces)
        if (is_buried(piece.cover) && piece.face != last) last = piece.face, ++report.buried_faces;
}

Triangles seals_of(const Shell& shell, const std::vector<Role>& roles) {
    std::vector<Corners> caps;
    for (std::uint32_t part = 0; part < roles.size(); ++part)
        if (roles[part].solid && !roles[part].sheet) shell.append_caps(part, caps);
    return triangles_of(std::move(caps));
}

}  // namespace

PreparedMesh::PreparedMesh(Mesh mesh, const Grid& grid, SignMode mode) {
    scale_to_voxels(mesh, grid);
    if (mode == SignMode::kAuto) {
        prepare_as_level(std::move(mesh), grid);
    } else {
        prepare_as_placed(std::move(mesh), grid, mode == SignMode::kWinding);
    }
}

void PreparedMesh::prepare_as_placed(Mesh mesh, const Grid& grid, bool with_sign) {
    {
        const Surface surface = whole_surface(mesh, mesh.faces.size(), box_of(grid));
        std::vector<std::uint32_t> numbers;
        surface.for_each([&](std::uint32_t number, std::uint32_t, Cover) { numbers.push_back(number); });
        const Triangles all = surface.numbered(std::move(numbers));
        distances_.emplace(all, all.make_tree(), grid.samples.begin);
    }
    if (!with_sign) return;
    weld(mesh);
    remove_collapsed_faces(mesh);
    Parts parts = as_one_part(mesh);
    shell_.emplace(std::move(mesh), std::move(parts), 0);
    interior_.emplace(*shell_);
    signs_.emplace(*interior_, *distances_, Reinforcements(), grid);
}

void PreparedMesh::prepare_as_level(Mesh mesh, const Grid& grid) {
    weld(mesh);
    std::vector<Face> collapsed = remove_collapsed_faces(mesh);
    drop_mere_edges(collapsed, mesh);
    report_.duplicate_faces = remove_duplicate_faces(mesh);
    Parts parts = repair_into_parts(mesh, kWidestCrack);
    report_.flipped_faces = parts.flipped_faces;
    const Shell& shell = shell_.emplace(std::move(mesh), std::move(parts), kWidestSlit);
    const std::vector<Role> roles = assign_roles(shell);
    const Interior& interior = interior_.emplace(shell, roles);

    Surface surface = find_covers(shell, roles, interior, box_of(grid));
    count_findings(roles, surface, report_);
    const auto lines = parallel_collect<Piece>(collapsed.size(), 256, [&](std::size_t i, auto& out) {
        for_each_cell(polygon_of(shell.mesh.corners(collapsed[i])), box_of(grid), [&](const Polygon& cell) {
            const bool buried = std::ranges::all_of(cell, [&](const Vec3& end) { return interior.contains(end); }) &&
                                interior.contains(middle_of(cell));
            append_pieces(cell, 0, buried ? Cover::kVeiled : Cover::kSideless, out);
        });
    });
    surface.pieces.insert(surface.pieces.end(), lines.begin(), lines.end());

    std::vector<std::uint32_t> outer_numbers;
    std::vector<std::uint32_t> joint_numbers;
    std::vector<Cover> covers;
    std::vector<FaceKind> kinds;
    surface.for_each([&](std::uint32_t number, std::uint32_t face, Cover cover) {
        if (cover == Cover::kJoint || cover == Cover::kVeiled) joint_numbers.push_back(number);
        if (cover == Cover::kJoint || cover == Cover::kBuried) return;
        const bool sheet = cover == Cover::kExposed && roles[shell.part_of[face]].sheet;
        outer_numbers.push_back(number);
        covers.push_back(cover);
        kinds.push_back(sheet ? FaceKind::kSheet : cover == Cover::kVeiled ? FaceKind::kVeiled : FaceKind::kPlain);
    });
    const Triangles outer = surface.numbered(std::move(outer_numbers));
    const bool unchanged = surface.pieces.empty() && outer.count == shell.mesh.faces.size();
    Bvh tree = unchanged ? shell.tree : outer.make_tree();
    std::vector<Corners> thin_walls = find_thin_walls(outer, tree, covers, seals_of(shell, roles));
    report_.thickened_faces = thin_walls.size() + std::ranges::count(kinds, FaceKind::kSheet);
    for (const Box& speck : surface.specks) append_as_thin_walls(speck, thin_walls);
    const Reinforcements reinforcements{triangles_of(std::move(thin_walls)),
                                        surface.numbered(std::move(joint_numbers))};

    distances_.emplace(outer, std::move(tree), grid.samples.begin, [&](std::size_t face) { return kinds[face]; });
    signs_.emplace(interior, *distances_, reinforcements, grid);
}

}  // namespace kiln
