#pragma once

#include "field/cursor.h"

namespace kiln {

/// The first contact of a ray or a sphere with what was baked.
Hit cast_in_volume(Cursor& cursor, const Ray& ray);

}  // namespace kiln
