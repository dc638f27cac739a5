#pragma once

#include <memory>

#include "field/field.h"
#include "formats/engine.h"

namespace kiln {

/// `field` as seen in an engine's axes and units: every position, length and direction, in and out.
std::unique_ptr<Field> in_engine_space(std::unique_ptr<Field> field, const EngineAxes& axes);

}  // namespace kiln
