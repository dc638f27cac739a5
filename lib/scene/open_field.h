#pragma once

#include <memory>

#include "field/volume_field.h"
#include "scene/scene_file.h"

namespace kiln {

/// Opens a bake's folder or manifest, a single volume, or a scene at time 0. Throws InputError.
inline std::unique_ptr<Field> open_field(const Path& path, const VolumeOptions& options = {}) {
    if (is_scene_file(path)) return SceneFile(path, options).at(0);
    return open_volume_field(path, options);
}

}  // namespace kiln
