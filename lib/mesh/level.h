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
    std::vector<std::string> tags;  ///< Chooses objects in addition to `include`.
    bool collision_only = false;    ///< Only what Unreal's and Godot's naming marks as a collider.
    std::optional<double> scale;    ///< World units per file unit, in place of the file's own.
    std::optional<UpAxis> up;       ///< The file's up axis, in place of the file's own.
    bool flip = false;              ///< Turns every face over.

    bool operator==(const LevelOptions&) const = default;
};

/// A chosen node, with or without faces.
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
    double rounding = 0;  ///< The most that a single-precision reader may have moved a vertex, in world units.
    Path rounded_file;    ///< The file that `rounding` comes from.
};

/// A named point of a level, such as a spawn point.
struct Marker {
    std::string name;
    Vec3 position{0};
};

/// Throws InputError for a broken file, or where no triangle is left.
Level read_level(std::span<const Path> files, const LevelOptions& options = {});

/// Throws InputError, with the way out, where the level's rounding shows at this voxel size.
void check_precision(const Level& level, double voxel_size);

/// The origins of the chosen nodes, with or without faces, in the file's order. Nodes that only group others are left
/// out. Where a format has no origins, the middle of an object's base stands in. Throws InputError if there is none.
std::vector<Marker> read_markers(const Path& file, const LevelOptions& options = {});

}  // namespace kiln
