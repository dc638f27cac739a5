#pragma once

#include "scene/json_value.h"
#include "scene/stage.h"

namespace kiln::scene {

/// The cameras, lights and style of a scene file's top level.
Stage read_stage(const JsonValue& root, int dimensions);

/// A colour, or an object with a colour and a finish.
Material read_material(const JsonValue& value);

}  // namespace kiln::scene
