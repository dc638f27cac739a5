#pragma once

#include "bake/distance/framed_triangle.h"
#include "core/grid.h"
#include "mesh/corners.h"

namespace kiln {

/// `corners` are in voxels; the anchor is stored relative to `base`. Collapsed triangles are welcome.
FramedTriangle frame_triangle(const Corners& corners, const Index3& base);

}  // namespace kiln
