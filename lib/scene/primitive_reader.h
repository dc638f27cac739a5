#pragma once

#include <span>

#include "scene/json_value.h"
#include "scene/node.h"

namespace kiln::scene {

/// A type of shape that is made from numbers alone.
struct PrimitiveType {
    std::string_view name;
    int dimensions;
    Words keys;
    Shape (*read)(const JsonValue& value);
};

std::span<const PrimitiveType> primitive_types();

/// The "radius" of a shape's rounded edges, under `key`: at most `most`, and 0 by default.
double read_rounding(const JsonValue& value, std::string_view key, double most);

}  // namespace kiln::scene
