#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "core/files.h"
#include "mesh/mesh.h"

namespace kiln {

using Transform = glm::dmat4;

/// Turns (x, y, z) into (x, z, -y).
inline const glm::dmat3 kZUpToYUp(1, 0, 0, 0, 0, -1, 0, 1, 0);

/// The most triangles, and the most vertices, that a level may have once placed.
inline constexpr std::size_t kMaxLevelSize = 250'000'000;

inline Vec3 transformed(const Transform& transform, const Vec3& point) { return transform * glm::dvec4(point, 1); }

struct AssetNode {
    static constexpr std::uint32_t kNoParent = 0xFFFFFFFF;

    std::string name;  ///< May be empty.
    std::vector<std::string> tags;
    std::uint32_t parent = kNoParent;
    Transform transform{1};  ///< Into the parent's space.
    std::vector<std::uint32_t> meshes;
    std::vector<Transform> copies;   ///< Where the meshes go within the node; once, at its origin, if empty.
    bool ignores_transform = false;  ///< The meshes are already in the file's outermost space.
};

/// One file as its reader found it, in the file's own units and axes.
struct Asset {
    std::vector<Mesh> meshes;
    std::vector<AssetNode> nodes;  ///< Parents come before their children.
    double unit = 1;               ///< Metres per file unit, where the file says.
    glm::dmat3 axes{1};            ///< Turns the file's axes to Y up.
    bool has_origins = true;       ///< False where the format only lists vertices in the world.
    bool rounded = false;          ///< The reader kept coordinates in single precision.
    std::vector<std::string> warnings;

    /// Adds a node that holds `mesh` where it lies.
    void add_object(std::string name, Mesh mesh, std::uint32_t parent = AssetNode::kNoParent);
};

/// Whether a custom property of this name holds tags.
bool is_tag_property(std::string_view name);

/// Adds the tags of a property's value, which commas or semicolons separate.
void add_tags(std::string_view value, std::vector<std::string>& tags);

/// Throws InputError where `count` triangles or vertices are more than `kMaxLevelSize`.
void check_level_size(double count);

}  // namespace kiln
