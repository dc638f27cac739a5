#pragma once

#include "scene/assets.h"
#include "scene/json_value.h"

namespace kiln::scene {

/// A shape, and whether it has 2 or 3 dimensions.
struct TypedShape {
    Shape shape;
    int dimensions = 3;
};

/// The "shape" of a scene file's top level, with its "definitions" and "materials".
TypedShape read_scene_shape(const JsonValue& root, Assets& assets);

}  // namespace kiln::scene
