#pragma once

#include <optional>

#include "field/cursor.h"

namespace kiln {

/// A piece of a ray within one cell, in voxels from the cell's corner.
struct CellSegment {
    Cell cell;
    Vec3 start;
    Vec3 direction;
    double length;
};

/// How far along the segment the interpolated field first falls to `level`, however briefly.
std::optional<double> cross_cell(Cursor& cursor, const CellSegment& segment, double level);

}  // namespace kiln
