#include "inspect/surface.h"

#include <cmath>
#include <utility>

#include <fmt/compile.h>

#include "core/error.h"
#include "core/module.h"

namespace kiln {
namespace {

/// In voxels: no corner of a cell that the surface crosses is further from it.
constexpr float kNear = 1.8F;

void add_parts(const Block& block, float per_voxel, const Index3& origin, std::vector<SurfacePart>& out) {
    const auto add = [&](const IndexBox& box, std::vector<float> values) {
        out.push_back({{box.begin - origin, box.end - origin}, std::move(values)});
    };
    const auto all_are = [&](float sign, std::span<const float> values) {
        return std::ranges::all_of(values, [&](float value) { return sign * value * per_voxel > kNear; });
    };
    if (block.is_constant() ? block.values[0] >= 0 : all_are(1, block.values)) return;
    if (block.is_constant() || all_are(-1, block.values)) return add(block.box, {});
    std::vector<float> values;
    for_each_index(block.box.blocks(kBrickSide), [&](const Index3& brick) {
        const IndexBox box = IndexBox{brick, brick + std::int64_t{1}}.scaled(kBrickSide).clipped(block.box);
        values.clear();
        for_each_index({box.begin, {box.begin.x + 1, box.end.y, box.end.z}}, [&](const Index3& row) {
            const auto first = block.values.begin() + block.box.offset(row);
            values.insert(values.end(), first, first + box.size().x);
        });
        if (all_are(1, values)) return;
        if (all_are(-1, values)) return add(box, {});
        for (float& value : values) value *= per_voxel;
        add(box, values);
    });
}

/// Joins what `print(i, text)` appends for each index, using all cores.
template <class Print>
void append_all(std::size_t count, std::string& file, Print&& print) {
    constexpr std::size_t kRun = 16'384;
    std::vector<std::string> runs((count + kRun - 1) / kRun);
    parallel_each(count, kRun, [&](std::size_t i) { print(i, runs[i / kRun]); });
    for (std::string& run : runs) file += std::exchange(run, {});
}

std::string as_obj(const Mesh& mesh, double precision) {
    const double scale = std::pow(10, std::ceil(-std::log10(precision)));
    std::string file;
    // Only the part that is written takes up memory.
    file.reserve(80 * mesh.vertices.size() + 36 * mesh.faces.size());
    append_all(mesh.vertices.size(), file, [&](std::size_t i, std::string& text) {
        const Vec3 at = glm::round(mesh.vertices[i] * scale) / scale;
        char line[96];
        text.append(line, fmt::format_to(line, FMT_COMPILE("v {} {} {}\n"), at.x, at.y, at.z));
    });
    append_all(mesh.faces.size(), file, [&](std::size_t i, std::string& text) {
        const auto [a, b, c] = mesh.faces[i];
        char line[48];
        text.append(line, fmt::format_to(line, FMT_COMPILE("f {} {} {}\n"), a + 1, b + 1, c + 1));
    });
    return file;
}

std::string as_ply(const Mesh& mesh) {
    std::string file = fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty double x\nproperty double y\n"
        "property double z\nelement face {}\nproperty list uchar uint vertex_indices\nend_header\n",
        mesh.vertices.size(), mesh.faces.size());
    file.reserve(file.size() + mesh.vertices.size() * sizeof(Vec3) + mesh.faces.size() * (1 + sizeof(Face)));
    file.append(reinterpret_cast<const char*>(mesh.vertices.data()), mesh.vertices.size() * sizeof(Vec3));
    for (const Face& face : mesh.faces)
        file.append(1, '\3').append(reinterpret_cast<const char*>(face.data()), sizeof face);
    return file;
}

}  // namespace

Mesh extract_surface(const Lattice& lattice, const Progress& progress) {
    // The mesher works in single precision, so its origin is the middle of the samples.
    const Index3 origin =
        floor_div(lattice.samples().begin + lattice.samples().end, 2 * kBrickSide) * std::int64_t{kBrickSide};
    auto parts = lattice.collect<SurfacePart>(progress, [&](const IndexBox& box, auto& out) {
        add_parts(lattice.read(box), 1 / lattice.voxel_size(), origin, out);
    });
    Mesh mesh;
    module_function<MeshSurface>("surface", "kiln_mesh_surface")(std::move(parts), mesh);
    for (Vec3& vertex : mesh.vertices) vertex = lattice.position(origin) + vertex * lattice.voxel_size();
    return mesh;
}

void check_mesh_output(const Path& path) {
    if (extension_of(path) != ".obj" && extension_of(path) != ".ply")
        throw UsageError("--surface writes .obj or .ply, not " + path.string());
}

void write_mesh(const Path& path, const Mesh& mesh, double precision) {
    replace_file(path, bytes_of(extension_of(path) == ".ply" ? as_ply(mesh) : as_obj(mesh, precision)));
}

}  // namespace kiln
