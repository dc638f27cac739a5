// 3D Studio files: nested chunks, each a 16-bit kind and a 32-bit length. Meshes are stored where they stood when
// saved; an optional keyframer part gives the hierarchy and places them, perhaps many times.

#include <bit>
#include <list>
#include <map>
#include <utility>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/mat4x3.hpp>

#include "core/error.h"
#include "mesh/polygons.h"
#include "mesh/readers/readers.h"

namespace kiln {
namespace {

enum Kind : std::uint16_t {
    kEditor = 0x3D3D,
    kObject = 0x4000,
    kTriangles = 0x4100,
    kVertices = 0x4110,
    kFaces = 0x4120,
    kMatrix = 0x4160,
    kKeyframer = 0xB000,
    kFirstNode = 0xB001,
    kObjectNode = 0xB002,
    kLastNode = 0xB007,
    kNodeHeader = 0xB010,
    kInstanceName = 0xB011,
    kPivot = 0xB013,
    kPositionTrack = 0xB020,
    kRotationTrack = 0xB021,
    kScaleTrack = 0xB022,
    kNodeId = 0xB030,
};

class Chunk {
public:
    explicit Chunk(std::string_view bytes) : bytes_(bytes) {}

    template <class Value>
    Value take() {
        Value value{};
        take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    std::string take_name() {
        const std::size_t size = std::min(bytes_.find('\0'), bytes_.size());
        return std::string(take_bytes(size + 1).substr(0, size));
    }

    /// Moves to the value of a track's first key. False if it has none.
    bool seek_first_key() {
        take_bytes(10);
        if (take<std::uint32_t>() == 0) return false;
        take<std::uint32_t>();
        take_bytes(sizeof(float) * std::popcount(take<std::uint16_t>() & 0x1FU));
        return true;
    }

    std::pair<std::uint16_t, Chunk> take_child() {
        const auto kind = take<std::uint16_t>();
        return {kind, Chunk(take_bytes(take<std::uint32_t>() - kHeaderSize))};
    }

    template <class Visit>
    void for_each_child(Visit&& visit) {
        while (bytes_.size() >= kHeaderSize) {
            auto [kind, child] = take_child();
            visit(kind, child);
        }
    }

private:
    static constexpr std::size_t kHeaderSize = 6;

    std::string_view take_bytes(std::size_t size) {
        if (size > bytes_.size()) throw InputError("is cut short, or a chunk is damaged; copy or export it again");
        bytes_.remove_prefix(size);
        return {bytes_.data() - size, size};
    }

    std::string_view bytes_;
};

class ThreeDsReader {
public:
    Asset read(Chunk file) && {
        asset_.axes = kZUpToYUp;
        file.take_child().second.for_each_child([&](int part, Chunk& body) {
            if (part != kEditor && part != kKeyframer) return;
            body.for_each_child([&](int kind, Chunk& chunk) {
                if (kind == kObject) read_object(chunk);
                if (kind >= kFirstNode && kind <= kLastNode) read_node(chunk, kind == kObjectNode);
            });
        });
        add_hierarchy();
        for (const Stored& stored : stored_)
            if (!stored.placed)
                add_node({stored.name,
                          {},
                          AssetNode::kNoParent,
                          stored.matrix,
                          {stored.mesh},
                          {glm::inverse(stored.matrix)}});
        return std::move(asset_);
    }

private:
    struct Stored {
        std::string name;
        std::uint32_t mesh;
        Transform matrix{1};  ///< The placement that its vertices already have.
        bool placed = false;
    };

    void read_object(Chunk& object) {
        const std::string name = object.take_name();
        object.for_each_child([&](int object_kind, Chunk& triangles) {
            if (object_kind != kTriangles) return;
            by_name_[name].push_back(stored_.size());
            Stored& stored = stored_.emplace_back(Stored{name, static_cast<std::uint32_t>(asset_.meshes.size())});
            Mesh& mesh = asset_.meshes.emplace_back();
            triangles.for_each_child([&](int kind, Chunk& chunk) {
                if (kind == kVertices) {
                    mesh.vertices.resize(chunk.take<std::uint16_t>());
                    for (Vec3& vertex : mesh.vertices) vertex = chunk.take<Vec3f>();
                } else if (kind == kFaces) {
                    mesh.faces.resize(chunk.take<std::uint16_t>());
                    for (Face& face : mesh.faces) {
                        const auto corners = chunk.take<std::array<std::uint16_t, 4>>();
                        face = {corners[0], corners[1], corners[2]};
                    }
                } else if (kind == kMatrix) {
                    const Transform matrix(chunk.take<glm::mat4x3>());
                    if (std::isnormal(glm::determinant(matrix))) stored.matrix = matrix;
                }
            });
            check_indices(mesh.faces, mesh.vertices.size());
            // The keyframer holds a mirrored object's placement without the mirror.
            if (glm::determinant(stored.matrix) < 0) stored.matrix[0] *= -1;
        });
    }

    void read_node(Chunk& body, bool is_object) {
        AssetNode node;
        std::string object;
        auto id = static_cast<std::uint16_t>(node_count_++);
        std::uint16_t parent_id = kNoId;
        Vec3 pivot(0), position(0), scale(1);
        Transform rotation(1);
        body.for_each_child([&](int kind, Chunk& chunk) {
            if (kind == kNodeId) id = chunk.take<std::uint16_t>();
            if (kind == kInstanceName) node.name = chunk.take_name();
            if (kind == kPivot) pivot = chunk.take<Vec3f>();
            if (kind == kPositionTrack && chunk.seek_first_key()) position = chunk.take<Vec3f>();
            if (kind == kScaleTrack && chunk.seek_first_key()) scale = chunk.take<Vec3f>();
            if (kind == kRotationTrack && chunk.seek_first_key()) {
                const double angle = chunk.take<float>();
                if (const Vec3 axis = chunk.take<Vec3f>(); axis != Vec3(0))
                    rotation = glm::rotate(Transform(1), -angle, axis);
            }
            if (kind == kNodeHeader) {
                object = chunk.take_name();
                parent_id = chunk.take<std::array<std::uint16_t, 3>>()[2];
            }
        });
        if (node.name.empty()) node.name = object;
        node.transform = glm::scale(glm::translate(Transform(1), position) * rotation, scale);
        if (const auto found = by_name_.find(object); is_object && found != by_name_.end()) {
            // Names are cut to ten letters and may repeat; then nodes take their meshes in order.
            Stored& stored = stored_[found->second.front()];
            if (found->second.size() > 1) found->second.pop_front();
            stored.placed = true;
            node.meshes = {stored.mesh};
            node.copies = {glm::translate(Transform(1), -pivot) * glm::inverse(stored.matrix)};
        }
        children_[parent_id].emplace_back(id, std::move(node));
    }

    /// Parents first, whatever the order of the file.
    void add_hierarchy() {
        std::vector<std::pair<std::uint16_t, std::uint32_t>> parents{{kNoId, AssetNode::kNoParent}};
        for (std::size_t next = 0; next < parents.size(); ++next) {
            const auto [parent_id, parent] = parents[next];
            for (auto& [id, node] : std::exchange(children_[parent_id], {})) {
                parents.emplace_back(id, asset_.nodes.size());
                node.parent = parent;
                add_node(std::move(node));
            }
        }
        if (asset_.nodes.size() != node_count_)
            throw InputError("a node's parent does not exist; export the file again");
    }

    /// Drops a placement that only undoes and redoes the stored one in single precision, which would open cracks.
    void add_node(AssetNode node) {
        world_.push_back(node.parent == AssetNode::kNoParent ? node.transform : world_[node.parent] * node.transform);
        if (!node.copies.empty()) {
            const Transform placement = world_.back() * node.copies[0];
            const double reach = glm::length(Vec3(world_.back()[3]));
            double moved = 0;
            for (int axis = 0; axis < 3; ++axis) moved += glm::distance(placement[axis], Transform(1)[axis]);
            if (moved < kRounding && glm::length(Vec3(placement[3])) <= kRounding * reach)
                node.ignores_transform = true;
        }
        asset_.nodes.push_back(std::move(node));
    }

    static constexpr double kRounding = 1e-5;
    static constexpr std::uint16_t kNoId = 0xFFFF;

    Asset asset_;
    std::vector<Stored> stored_;
    std::vector<Transform> world_;
    std::map<std::string, std::list<std::size_t>> by_name_;
    std::map<std::uint16_t, std::vector<std::pair<std::uint16_t, AssetNode>>>
        children_;  ///< With their ids, by the parent's id.
    std::size_t node_count_ = 0;
};

}  // namespace

Asset read_3ds(std::string_view content) { return ThreeDsReader().read(Chunk(content)); }

}  // namespace kiln
