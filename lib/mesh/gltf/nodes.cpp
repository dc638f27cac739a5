// Nodes are read from the JSON itself: tinygltf takes a malformed transform for no transform.

#include <map>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/module.h"
#include "core/parallel.h"
#include "mesh/gltf/accessor.h"
#include "mesh/gltf/primitives.h"
#include "mesh/readers/readers.h"

namespace kiln::gltf {
namespace {

using Json = nlohmann::json;

/// A member that may be absent, in which case it is null and has no items.
const Json& member(const Json& owner, const char* key) {
    static const Json absent;
    const auto found = owner.find(key);
    return found != owner.end() ? *found : absent;
}

Transform compose(const Vec3& translation, const glm::dvec4& rotation, const Vec3& scale) {
    Transform transform = glm::mat4_cast(glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z)));
    for (int axis = 0; axis < 3; ++axis) transform[axis] *= scale[axis];
    transform[3] = glm::dvec4(translation, 1);
    return transform;
}

/// The numbers of `node[key]`, as many as `value` has; `value` where they are absent.
template <class Value>
Value numbers(const Json& node, const char* key, Value value) {
    const Json& found = member(node, key);
    if (found.is_null()) return value;
    constexpr std::size_t kCount = sizeof value / sizeof(double);
    if (found.size() != kCount) fail(fmt::format("a node's {} needs {} numbers", key, kCount));
    for (std::size_t i = 0; i < kCount; ++i) glm::value_ptr(value)[i] = found.at(i);
    return value;
}

Transform local_transform(const Json& node) {
    return numbers(node, "matrix",
                   compose(numbers(node, "translation", Vec3(0)), numbers(node, "rotation", glm::dvec4(0, 0, 0, 1)),
                           numbers(node, "scale", Vec3(1))));
}

void add_tags_of(const Json& owner, std::vector<std::string>& tags) {
    const Json& extras = member(owner, "extras");
    if (!extras.is_object()) return;
    for (const auto& [key, values] : extras.items())
        if (is_tag_property(key))
            for (const Json& value : values)
                if (!value.is_null()) add_tags(value.is_string() ? value.get<std::string>() : value.dump(), tags);
}

class SceneReader {
public:
    SceneReader(const Json& document, const tinygltf::Model& model, Asset& asset)
        : document_(document),
          nodes_(member(document, "nodes")),
          model_(model),
          asset_(asset),
          slots_(nodes_.size(), kUnvisited) {}

    void read() {
        std::vector<std::pair<std::int64_t, std::uint32_t>> stack;
        const auto push = [&](const Json& children, std::uint32_t parent) {
            for (std::size_t i = children.size(); i-- > 0;) stack.emplace_back(children.at(i), parent);
        };
        push(roots(), AssetNode::kNoParent);
        std::vector<std::int64_t> order;
        while (!stack.empty()) {
            const auto [index, parent] = stack.back();
            stack.pop_back();
            const Json& source = item(nodes_, index, "node");
            if (slots_[index] != kUnvisited)
                fail(fmt::format("node {} has two parents, or is its own ancestor", index));
            slots_[index] = asset_.nodes.size();
            order.push_back(index);
            AssetNode& node = asset_.nodes.emplace_back();
            node.name = source.value("name", "");
            node.parent = parent;
            node.transform = local_transform(source);
            add_tags_of(source, node.tags);
            world_.push_back(parent == AssetNode::kNoParent ? node.transform : world_[parent] * node.transform);
            push(member(source, "children"), slots_[index]);
        }
        for (const std::int64_t index : order)
            if (nodes_[index].contains("mesh")) add_mesh(nodes_[index], slots_[index]);

        double faces = 0;
        for (const PosedMesh& posed : posed_) faces += declared_faces(model_, posed);
        check_level_size(faces);
        asset_.meshes.resize(posed_.size());
        parallel_each(posed_.size(), 1, [&](std::size_t i) { asset_.meshes[i] = decode(model_, posed_[i]); });
    }

private:
    static constexpr std::uint32_t kUnvisited = 0xFFFFFFFF;

    /// The default scene's top nodes; without scenes, every node that has no parent.
    Json roots() {
        const Json& scenes = member(document_, "scenes");
        if (scenes.size() > 1 && !document_.contains("scene"))
            asset_.warnings.push_back(
                fmt::format("read the first of {} scenes, as none is the default", scenes.size()));
        if (!scenes.empty()) return member(item(scenes, document_.value("scene", 0), "scene"), "nodes");
        std::vector<char> is_child(nodes_.size());
        for (const Json& node : nodes_)
            for (const Json& child : member(node, "children")) item(is_child, child, "node") = 1;
        Json top;
        for (std::size_t i = 0; i < is_child.size(); ++i)
            if (is_child[i] == 0) top.push_back(i);
        return top;
    }

    void add_mesh(const Json& source, std::uint32_t slot) {
        AssetNode& node = asset_.nodes[slot];
        const int index = source.at("mesh");
        const tinygltf::Mesh& mesh = item(model_.meshes, index, "mesh");
        if (node.name.empty() && node.parent == AssetNode::kNoParent) node.name = mesh.name;
        add_tags_of(document_["meshes"][index], node.tags);
        const Json& instancing = member(member(source, "extensions"), "EXT_mesh_gpu_instancing");
        if (!instancing.is_null()) node.copies = read_copies(instancing.at("attributes"));

        const int skin = source.value("skin", -1);
        std::vector<double> weights = source.value("weights", mesh.weights);
        // A skin places the mesh by its joints alone, whatever the node's own transform.
        node.ignores_transform = skin >= 0;
        const auto [found, is_new] = poses_.try_emplace({index, skin, weights}, posed_.size());
        if (is_new)
            posed_.push_back({index, std::move(weights), skin >= 0 ? read_joints(skin) : std::vector<Transform>()});
        node.meshes = {found->second};
    }

    std::vector<Transform> read_copies(const Json& attributes) {
        const auto optional = [&](const char* name, int components) -> std::optional<Accessor> {
            if (!attributes.contains(name)) return {};
            return Accessor(model_, attributes[name], components);
        };
        const auto translations = optional("TRANSLATION", 3), rotations = optional("ROTATION", 4),
                   scales = optional("SCALE", 3);
        std::size_t count = 0;
        for (const auto* accessor : {&translations, &rotations, &scales})
            if (*accessor) count = std::max(count, (*accessor)->size());
        copy_count_ += std::min(count, kMaxCopies + 1);
        if (copy_count_ > kMaxCopies)
            throw InputError(
                fmt::format("has more than the limit of {} instances; bake the level in parts", kMaxCopies));
        std::vector<Transform> copies(count);
        for (std::size_t i = 0; i < count; ++i)
            copies[i] =
                compose(translations ? Vec3(translations->at(i)) : Vec3(0),
                        rotations ? rotations->at(i) : glm::dvec4(0, 0, 0, 1), scales ? Vec3(scales->at(i)) : Vec3(1));
        return copies;
    }

    std::vector<Transform> read_joints(int index) const {
        const Json& skin = item(member(document_, "skins"), index, "skin");
        std::optional<Accessor> inverse_binds;
        if (skin.contains("inverseBindMatrices")) inverse_binds.emplace(model_, skin["inverseBindMatrices"], 16);
        std::vector<Transform> joints;
        for (const Json& joint : skin.at("joints")) {
            const std::uint32_t slot = item(slots_, joint, "node");
            if (slot == kUnvisited) fail("a skin has a joint outside the scene");
            Transform inverse_bind(1);
            for (int column = 0; inverse_binds && column < 4; ++column)
                inverse_bind[column] = inverse_binds->at(joints.size(), 4 * column);
            joints.push_back(world_[slot] * inverse_bind);
        }
        return joints;
    }

    static constexpr std::size_t kMaxCopies = 20'000'000;

    const Json& document_;
    const Json& nodes_;
    const tinygltf::Model& model_;
    Asset& asset_;
    std::vector<std::uint32_t> slots_;  ///< For each node of the file, its place in the asset.
    std::vector<Transform> world_;
    std::map<std::tuple<int, int, std::vector<double>>, std::uint32_t> poses_;
    std::vector<PosedMesh> posed_;
    std::size_t copy_count_ = 0;
};

}  // namespace

KILN_MODULE_EXPORT bool kiln_read_gltf(const Path& file, std::string_view content, Asset& asset) try {
    const std::optional<Parts> parts = split(content);
    if (!parts) return false;
    const Json document = parse(parts->json);
    const Json& version = member(member(document, "asset"), "version");
    if (member(document, "nodes").is_object() && (!version.is_string() || version < "2")) return false;
    if (!version.is_string() || !version.get<std::string>().starts_with("2")) fail("asset.version is not 2.x");
    check_extensions(document);
    const tinygltf::Model model = load_geometry(document, parts->binary, std::filesystem::absolute(file).parent_path());
    SceneReader(document, model, asset).read();
    return true;
} catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail(message.substr(message.find("] ") + 2, 200));
}

}  // namespace kiln::gltf
