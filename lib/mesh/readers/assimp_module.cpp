// Assimp only parses. Its triangulation, its placing of nodes and its scaling all change geometry, so none is used.

#include <string>

#include <assimp/config.h>
#include <assimp/scene.h>
#include <fmt/core.h>
#include <assimp/Importer.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "core/error.h"
#include "core/module.h"
#include "mesh/polygons.h"
#include "mesh/readers/readers.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {
namespace {

Transform transform_of(const aiMatrix4x4& matrix) { return glm::transpose(Transform(glm::make_mat4(&matrix.a1))); }

/// The decimal that the file most likely held: 0.0254, not 0.025399999693.
double as_decimal(double rounded) { return std::stod(fmt::format("{}", static_cast<float>(rounded))); }

double number_in(const aiMetadata* metadata, const char* key, double fallback) {
    if (metadata == nullptr) return fallback;
    if (std::int32_t whole = 0; metadata->Get(key, whole)) return whole;
    if (float single = 0; metadata->Get(key, single)) return as_decimal(single);
    metadata->Get(key, fallback);
    return fallback;
}

void read_fbx_frame(const aiMetadata* metadata, Asset& asset) {
    asset.unit = number_in(metadata, "UnitScaleFactor", 1) / 100;
    glm::dmat3 axes(0);
    int world_axis = 0;
    for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        const double file_axis = number_in(metadata, name.c_str(), world_axis);
        if (file_axis >= 0 && file_axis <= 2)
            axes[static_cast<int>(file_axis)][world_axis] =
                number_in(metadata, (name + "Sign").c_str(), 1) < 0 ? -1 : 1;
        ++world_axis;
    }
    if (glm::determinant(axes) == 0 || !(asset.unit > 0))
        throw InputError("its unit or axes make no sense; export the file again");
    asset.axes = axes;
}

/// Takes the file's unit and axes out of the root's transform, where Assimp puts them, and returns what is left.
Transform read_frame(const aiScene& scene, const std::string& extension, Asset& asset) {
    const Transform root = transform_of(scene.mRootNode->mTransformation);
    if (extension == ".fbx") {
        // An FBX root has no transform of its own; only newer Assimps put one there.
        read_fbx_frame(scene.mMetaData, asset);
        return Transform(1);
    }
    if (extension == ".dae" || extension == ".zae") {
        const double unit = glm::length(Vec3(root[0]));
        asset.unit = as_decimal(unit);
        asset.axes = glm::dmat3(root) / unit;
        return Transform(1);
    }
    // Other formats are taken as they stand, although Assimp turns some. A glTF root is the user's own node.
    return root == Transform(kZUpToYUp) && !extension.starts_with(".gl") ? Transform(1) : root;
}

Mesh convert(const aiMesh& source) {
    Mesh mesh;
    mesh.vertices.reserve(source.mNumVertices);
    for (const aiVector3D& at : std::span(source.mVertices, source.mNumVertices))
        mesh.vertices.emplace_back(at.x, at.y, at.z);
    Polygons polygons;
    polygons.reserve(source.mNumFaces);
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces))
        polygons.add({face.mIndices, face.mNumIndices});
    mesh.faces = std::move(polygons).triangulate(mesh.vertices);
    return mesh;
}

std::vector<std::string> tags_in(const aiMetadata* metadata) {
    std::vector<std::string> tags;
    for (unsigned i = 0; metadata != nullptr && i < metadata->mNumProperties; ++i) {
        aiString value;
        if (!metadata->Get(i, value)) continue;
        const std::string_view key = metadata->mKeys[i].C_Str();
        if (is_tag_property(key)) add_tags(value.C_Str(), tags);
        if (key != "UserProperties") continue;
        // 3ds Max keeps all its user properties in one text, with lines such as "tag = Obstacle".
        std::string text = value.C_Str();
        for (std::size_t at = 0; (at = text.find("&cr;&lf;", at)) != text.npos;) text.replace(at, 8, 8, '\n');
        for (TextScanner lines(text); lines.seek_word();) {
            const std::string_view line = lines.rest_of_line();
            const std::size_t equals = line.find('=');
            if (equals != line.npos && is_tag_property(trimmed(line.substr(0, equals))))
                add_tags(line.substr(equals + 1), tags);
        }
    }
    return tags;
}

void add_nodes(const aiNode& root, const Transform& root_transform, Asset& asset) {
    struct Visit {
        const aiNode* node;
        std::uint32_t parent;
        Transform transform;
    };
    std::vector<Visit> stack{{&root, AssetNode::kNoParent, root_transform}};
    while (!stack.empty()) {
        auto [node, parent, transform] = stack.back();
        stack.pop_back();
        const std::string name = node->mName.C_Str();
        // Assimp adds nodes of its own, for FBX pivots and as the root. Their transforms pass to their children.
        const bool is_artificial = name.contains("$AssimpFbx$") || (node == &root && node->mNumChildren > 0 &&
                                                                    (name == "RootNode" || name.starts_with('<')));
        if (!is_artificial || node->mNumMeshes > 0) {
            asset.nodes.push_back({name,
                                   tags_in(node->mMetaData),
                                   parent,
                                   transform,
                                   {node->mMeshes, node->mMeshes + node->mNumMeshes},
                                   {}});
            parent = asset.nodes.size() - 1;
            transform = Transform(1);
        }
        for (unsigned i = node->mNumChildren; i-- > 0;)
            stack.push_back(
                {node->mChildren[i], parent, transform * transform_of(node->mChildren[i]->mTransformation)});
    }
}

}  // namespace

KILN_MODULE_EXPORT void kiln_read_assimp(const Path& file, Asset& asset) {
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    for (const char* unused : {AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, AI_CONFIG_IMPORT_FBX_READ_TEXTURES,
                               AI_CONFIG_IMPORT_FBX_READ_MATERIALS})
        importer.SetPropertyBool(unused, false);
    const aiScene* scene = importer.ReadFile(file.string(), 0);
    if (scene == nullptr || scene->mRootNode == nullptr)
        throw InputError(fmt::format("cannot be read as a mesh: {}; export it again, as glTF if you can",
                                     trimmed(importer.GetErrorString())));
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) asset.meshes.push_back(convert(*mesh));
    add_nodes(*scene->mRootNode, read_frame(*scene, extension_of(file), asset), asset);
}

}  // namespace kiln
