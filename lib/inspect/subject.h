#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "bake/mesh_source.h"
#include "field/volume_field.h"
#include "inspect/lattice.h"
#include "mesh/level.h"

namespace kiln {

class Scene;

enum class SubjectKind { kBake, kVolume, kScene, kMesh };
constexpr auto spellings(SubjectKind) { return std::array{"bake", "volume", "scene", "mesh"}; }

/// How a mesh becomes a field.
struct MeshRules {
    LevelOptions level;
    SignMode sign = SignMode::kAuto;
};

struct SubjectOptions {
    MeshRules rules;
    std::optional<double> voxel_size;  ///< For a scene or a mesh. By default a power of two.
    VolumeOptions volume;
};

/// How a volume lies on the disk.
struct Storage {
    std::string format;
    std::string precision;
    std::string engine;
    std::int64_t chunks = 0;  ///< 0 for a single volume.
    std::uint64_t bytes = 0;
};

/// Anything that sdf-inspect takes: a bake, another program's volume, a scene, or a mesh, which is baked in memory.
class Subject {
public:
    /// Throws InputError.
    Subject(const Path& path, const SubjectOptions& options);
    ~Subject();

    SubjectKind kind() const { return kind_; }
    bool is_stored() const { return kind_ == SubjectKind::kBake || kind_ == SubjectKind::kVolume; }
    /// A 2D scene, which lies at z = 0.
    bool is_flat() const;
    /// Meshes only.
    const Level& level() const { return level_; }
    /// Those that a bake recorded; otherwise those given.
    const MeshRules& rules() const { return options_.rules; }
    std::optional<Storage> storage() const;

    /// A stored volume's grid, or the one that a scene or a mesh is sampled on.
    const VolumeInfo& info();
    /// Scenes and meshes only: samples on another grid from now on.
    void move_to(const VolumeInfo& info);

    Lattice lattice();
    const Field& field();

private:
    std::unique_ptr<VolumeReader> reader();

    Path path_;
    SubjectOptions options_;
    SubjectKind kind_ = SubjectKind::kMesh;
    std::optional<VolumeInfo> info_;
    std::unique_ptr<VolumeReader> unused_reader_;  ///< Opened for `info_`; a VDB is slow to open again.
    std::optional<Lattice> lattice_;
    Level level_;
    std::unique_ptr<Scene> scene_;
    std::shared_ptr<const SampleSource> source_;
    std::unique_ptr<Field> field_;
};

}  // namespace kiln
