#pragma once

#include <map>
#include <string>

#include "field/volume_field.h"
#include "formats/png.h"
#include "scene/json_value.h"
#include "scene/node.h"

namespace kiln::scene {

/// A picture's outline, one unit to a pixel, with the size of the picture.
struct MaskAsset {
    Shape shape;
    int width = 0;
    int height = 0;
};

/// What is opaque in a picture that has transparency, and otherwise what is bright. Throws InputError.
MaskAsset load_mask(const Path& path, bool invert);

/// The shapes that come from other files, each loaded once for all placements and frames.
class Assets {
public:
    Assets(Path folder, const VolumeOptions& options) : folder_(std::move(folder)), options_(options) {}

    /// Each takes the object that describes the shape.
    Shape mesh(const JsonValue& value);
    Shape volume(const JsonValue& value);
    Shape mask(const JsonValue& value);

    /// Every file that has been read.
    const std::vector<Path>& files() const { return files_; }
    /// Of the meshes as read, because their files can name further ones.
    std::uint64_t mesh_hash() const { return mesh_hash_; }

private:
    template <class Asset, class Load>
    const Asset& cached(std::map<std::string, Asset>& cache, const JsonValue& value, const std::string& settings,
                        const Load& load);

    Path folder_;
    VolumeOptions options_;
    std::map<std::string, Shape> volumes_;
    std::map<std::string, MaskAsset> masks_;
    std::vector<Path> files_;
    std::uint64_t mesh_hash_ = 0;
};

}  // namespace kiln::scene
