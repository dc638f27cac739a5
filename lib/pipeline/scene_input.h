#pragma once

#include <memory>

#include "pipeline/bake_input.h"
#include "scene/scene_file.h"

namespace kiln {

/// A scene or a mask, as the only input of a bake.
struct InputScene {
    std::unique_ptr<Scene> scene;
    std::uint64_t hash = 0;  ///< Of its moment, its text and every file that it reads.
};

/// Empty where the inputs are not a scene. Throws UsageError for options that do not apply to one.
std::optional<InputScene> read_input_scene(const BakeOptions& options);

/// For a 3D scene.
std::unique_ptr<BakeInput> make_scene_input(InputScene input, const BakeOptions& options);

}  // namespace kiln
