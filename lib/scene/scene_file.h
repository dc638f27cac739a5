#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/files.h"
#include "field/volume_field.h"
#include "scene/scene.h"

namespace kiln {

/// Whether `path` is a JSON scene or a PNG mask, as opposed to a mesh, a bake or its manifest.
bool is_scene_file(const Path& path);

/// The "kind" in the manifest that lies beside a baked distance texture.
inline constexpr std::string_view kTextureKind = "sdfkiln-distance-texture";
inline Path texture_manifest_of(const Path& texture) { return texture.string() + ".json"; }
bool is_baked_texture(const Path& path);

/// A scene's description, from which any moment can be made. Mistakes throw InputError, naming their JSON path.
class SceneFile {
public:
    /// Reads a JSON scene, or a PNG as a 2D scene of one mask, centred, one unit to a pixel.
    /// A baked PNG lies where its manifest says.
    explicit SceneFile(const Path& path, const VolumeOptions& options = {});
    /// Takes JSON text as if it were the content of `path`.
    SceneFile(const Path& path, std::string_view text, const VolumeOptions& options = {});
    ~SceneFile();

    /// The length of the animation in seconds; 0 where the scene states none.
    double duration() const;

    /// Meshes, volumes and masks load once, and are shared by the results.
    std::unique_ptr<Scene> at(double time);

    /// The other files that the moments so far have read.
    const std::vector<Path>& files() const;
    /// A hash of the meshes in those.
    std::uint64_t mesh_hash() const;

private:
    struct Content;

    std::unique_ptr<Content> content_;
};

}  // namespace kiln
