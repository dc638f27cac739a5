#include "mesh/level.h"

#include <cfloat>
#include <cmath>

#include <fmt/ranges.h>
#include <glm/matrix.hpp>

#include "core/error.h"
#include "mesh/choose.h"
#include "mesh/readers/readers.h"

namespace kiln {
namespace {

/// In voxels. The baker closes gaps narrower than this, so less rounding cannot open a crack.
constexpr double kMostRounding = 0.01;

/// A file with its nodes chosen and placed.
struct PlacedAsset {
    Path file;
    Asset asset;
    std::vector<bool> chosen;
    Transform root{1};
    std::vector<Transform> world;
    std::vector<double> reach;  ///< The summed lengths of the moves that lead to each node.
};

PlacedAsset place_nodes(const Path& file, const LevelOptions& options, Chooser& chooser) {
    PlacedAsset placed{file, read_asset(file), {}, {}, {}, {}};
    Asset& asset = placed.asset;
    placed.chosen = chooser.choose(asset.nodes);
    const glm::dmat3 axes = !options.up ? asset.axes : *options.up == UpAxis::kZ ? kZUpToYUp : glm::dmat3(1);
    placed.root = axes * options.scale.value_or(asset.unit);
    for (const AssetNode& node : asset.nodes) {
        const bool is_top = node.parent == AssetNode::kNoParent;
        const Transform outer = is_top ? placed.root : placed.world[node.parent];
        placed.world.push_back(outer * node.transform);
        placed.reach.push_back((is_top ? 0 : placed.reach[node.parent]) +
                               glm::distance(outer[3], placed.world.back()[3]));
    }
    return placed;
}

/// Gives each unnamed node the name of its parent, or of the file.
void fill_names(PlacedAsset& placed) {
    std::vector<AssetNode>& nodes = placed.asset.nodes;
    for (AssetNode& node : nodes)
        if (node.name.empty())
            node.name = node.parent == AssetNode::kNoParent ? placed.file.stem().string() : nodes[node.parent].name;
}

/// Calls `visit` with the world transform of each copy of a node.
template <class Visit>
void for_each_copy(const PlacedAsset& placed, std::size_t index, Visit&& visit) {
    const AssetNode& node = placed.asset.nodes[index];
    if (node.ignores_transform) return visit(placed.root);
    if (node.copies.empty()) visit(placed.world[index]);
    for (const Transform& copy : node.copies) visit(placed.world[index] * copy);
}

void check_finite(double value, const Path& file, const std::string& object) {
    if (!std::isfinite(value))
        throw InputError(file, fmt::format("'{}' has a coordinate that is not a finite number; repair it", object));
}

struct LevelSize {
    double faces = 0;
    double vertices = 0;
};

LevelSize placed_size(std::span<const PlacedAsset> assets) {
    double faces = 0, vertices = 0;
    for (const PlacedAsset& placed : assets) {
        for (std::size_t i = 0; i < placed.chosen.size(); ++i) {
            if (!placed.chosen[i]) continue;
            const AssetNode& node = placed.asset.nodes[i];
            const double copies = std::max<std::size_t>(node.copies.size(), 1);
            for (const std::uint32_t part : node.meshes) {
                faces += copies * placed.asset.meshes[part].faces.size();
                vertices += copies * placed.asset.meshes[part].vertices.size();
            }
        }
        try {
            check_level_size(std::max(faces, vertices));
        } catch (const InputError& error) {
            throw InputError(placed.file, error.what());
        }
    }
    return {faces, vertices};
}

/// Returns how far the placed vertices reach from the part's origin; not finite if any of them is not.
double append(Mesh& part, const Transform& transform, bool flip, const LevelSize& size, Mesh& mesh) {
    const std::size_t first_face = mesh.faces.size();
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    if (static_cast<double>(part.faces.size()) == size.faces) {
        mesh = std::move(part);
    } else {
        mesh.faces.reserve(static_cast<std::size_t>(size.faces));
        mesh.vertices.reserve(static_cast<std::size_t>(size.vertices));
        mesh.faces.insert(mesh.faces.end(), part.faces.begin(), part.faces.end());
        mesh.vertices.insert(mesh.vertices.end(), part.vertices.begin(), part.vertices.end());
    }
    const glm::dmat3 linear(transform);
    const Vec3 origin(transform[3]);
    double reach = 0, zero_if_finite = 0;
    for (Vec3& vertex : std::span(mesh.vertices).subspan(first)) {
        const Vec3 offset = linear * vertex;
        vertex = offset + origin;
        reach = std::max(reach, glm::dot(offset, offset));
        zero_if_finite += 0 * (vertex.x + vertex.y + vertex.z);
    }
    const int second = (glm::determinant(linear) < 0) != flip ? 2 : 1;
    if (first != 0 || second != 1)
        for (Face& face : std::span(mesh.faces).subspan(first_face))
            face = {first + face[0], first + face[second], first + face[3 - second]};
    return std::sqrt(reach) + zero_if_finite;
}

void add_objects(PlacedAsset& placed, bool flip, const LevelSize& size, Level& level) {
    for (std::size_t i = 0; i < placed.chosen.size(); ++i) {
        if (!placed.chosen[i]) continue;
        AssetNode& node = placed.asset.nodes[i];
        const std::size_t first_face = level.mesh.faces.size();
        for (const std::uint32_t part : node.meshes) {
            if (placed.asset.meshes[part].faces.empty()) continue;
            for_each_copy(placed, i, [&](const Transform& transform) {
                const double reach = append(placed.asset.meshes[part], transform, flip, size, level.mesh);
                check_finite(reach, placed.file, node.name);
                const double rounding = placed.asset.rounded ? FLT_EPSILON * (reach + placed.reach[i]) : 0;
                if (rounding > level.rounding)
                    std::tie(level.rounding, level.rounded_file) = std::tie(rounding, placed.file);
            });
        }
        level.objects.push_back({std::move(node.name), std::move(node.tags), Vec3(placed.world[i][3]), first_face,
                                 level.mesh.faces.size() - first_face});
    }
    for (const std::string& warning : placed.asset.warnings)
        level.warnings.push_back(placed.file.string() + ": " + warning);
}

bool is_instanced(const AssetNode& node) { return node.copies.size() > 1; }

bool has_faces(const PlacedAsset& placed) {
    return std::ranges::any_of(placed.asset.nodes, [&](const AssetNode& node) {
        return std::ranges::any_of(node.meshes, [&](auto part) { return !placed.asset.meshes[part].faces.empty(); });
    });
}

}  // namespace

Level read_level(std::span<const Path> files, const LevelOptions& options) {
    Chooser chooser(options);
    std::vector<PlacedAsset> assets;
    std::vector<std::string> names;
    for (const Path& file : files) {
        assets.push_back(place_nodes(file, options, chooser));
        names.push_back(file.string());
    }
    // A file of markers may come along with others; a file of bare vertices has lost its faces.
    const bool any_faces = std::ranges::any_of(assets, has_faces);
    for (PlacedAsset& placed : assets) {
        if (has_faces(placed)) continue;
        if (!any_faces || placed.asset.nodes.empty() || !placed.asset.meshes.empty())
            throw InputError(placed.file,
                             "holds no faces; points, lines and empty nodes have no surface, so export polygons");
        placed.asset.warnings.emplace_back("holds no faces, only empty nodes");
    }
    Level level;
    const LevelSize size = placed_size(assets);
    for (PlacedAsset& placed : assets) {
        fill_names(placed);
        add_objects(placed, options.flip, size, level);
        placed = {};
    }
    if (level.mesh.faces.empty())
        throw InputError(fmt::format("{}: {}", fmt::join(names, ", "), chooser.explain_nothing_left()));
    for (std::string& warning : chooser.unmatched()) level.warnings.push_back(std::move(warning));
    return level;
}

void check_precision(const Level& level, double voxel_size) {
    if (level.rounding <= kMostRounding * voxel_size) return;
    throw InputError(level.rounded_file,
                     fmt::format("this format is read in single precision, which may move its vertices by {:.2g} "
                                 "({:.2g} voxels); export it as glTF or OBJ, move it nearer the origin, or use "
                                 "--voxel-size {:.2g} or more",
                                 level.rounding, level.rounding / voxel_size, 1.1 * level.rounding / kMostRounding));
}

std::vector<Marker> read_markers(const Path& file, const LevelOptions& options) {
    Chooser chooser(options);
    PlacedAsset placed = place_nodes(file, options, chooser);
    const Asset& asset = placed.asset;
    for (std::size_t i = 0; i < asset.nodes.size(); ++i) {
        const AssetNode& node = asset.nodes[i];
        if (node.parent == AssetNode::kNoParent) continue;
        const AssetNode& parent = asset.nodes[node.parent];
        // An unnamed child with a mesh is how its parent looks, not another marker.
        if (node.name.empty() && !parent.name.empty() && !node.meshes.empty() && !is_instanced(node))
            placed.chosen[i] = false;
        else if (Vec3(parent.transform[3]) == Vec3(0) &&
                 (parent.meshes.empty() || (!asset.has_origins && asset.meshes[parent.meshes[0]].faces.empty())))
            placed.chosen[node.parent] = false;
    }
    fill_names(placed);

    std::vector<Marker> markers;
    for (std::size_t i = 0; i < asset.nodes.size(); ++i) {
        const AssetNode& node = asset.nodes[i];
        if (!placed.chosen[i]) continue;
        for_each_copy(placed, i, [&](const Transform& transform) {
            Vec3 position(is_instanced(node) ? transform[3] : placed.world[i][3]);
            if (!asset.has_origins) {
                Box box;
                for (const Vec3& vertex : asset.meshes[node.meshes[0]].vertices)
                    box.add(transformed(transform, vertex));
                if (box.empty()) return;
                position = {box.centre().x, box.min.y, box.centre().z};
            }
            check_finite(position.x + position.y + position.z, file, node.name);
            markers.push_back({node.name, position});
        });
    }
    if (markers.empty())
        throw InputError(file, asset.nodes.empty() ? "holds no objects" : chooser.explain_nothing_left());
    return markers;
}

}  // namespace kiln
