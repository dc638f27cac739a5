#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/files.h"
#include "mesh/mesh.h"

namespace kiln {

enum class UpAxis { kY, kZ };

/// Which objects of the files count, and how they are placed.
struct LevelOptions {
    std::vector<std::string> include;  ///< Globs over node names; children follow.
    std::vector<std::string> exclude;
    std::vector<std::string> tags;
    bool collision_only = false;  ///< Only what Unreal's and Godot's naming marks as a collider.
    std::optional<double> scale;  ///< World units per file unit, in place of the file's own.
    std::optional<UpAxis> up;     ///< The file's up axis, in place of the file's own.
    bool flip = false;            ///< Turns every face over.
};

/// A chosen node. A marker is one with no faces.
struct LevelObject {
    std::string name;
    std::vector<std::string> tags;
    Vec3 position{0};  ///< The node's origin in the world.
    std::size_t first_face = 0;
    std::size_t face_count = 0;
};

/// The chosen objects of one or more files, placed in the world. Mirrored placements keep their fronts.
struct Level {
    Mesh mesh;
    std::vector<LevelObject> objects;
    std::vector<std::string> warnings;
};

/// Throws InputError for a broken file, or where no triangle is left.
Level read_level(std::span<const Path> files, const LevelOptions& options = {});

}  // namespace kiln
