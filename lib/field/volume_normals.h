#pragma once

#include <span>

#include "field/cursor.h"

namespace kiln {

/// Unit normals that are continuous across voxels and chunks, and point out of the near side of a sheet.
void volume_normals(Cursor& cursor, std::span<const Vec3> points, std::span<Vec3f> out);

}  // namespace kiln
