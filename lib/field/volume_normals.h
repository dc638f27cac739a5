#pragma once

#include <span>

#include "field/cursor.h"

namespace kiln {

/// Unit normals that are continuous across voxels and chunks, and point out of the near side of a sheet.
/// Also fills `samples`, unless that is empty, mostly from the values that the normals have read.
void volume_normals(Cursor& cursor, std::span<const Vec3> points, std::span<Vec3f> out, std::span<Sample> samples);

}  // namespace kiln
