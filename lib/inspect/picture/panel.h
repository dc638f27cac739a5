#pragma once

#include <vector>

#include <glm/vec2.hpp>

#include "inspect/picture/slices.h"

namespace kiln {

/// A slice as pixels. It is seen from above where it is level, and upright otherwise.
struct Panel {
    /// `pixel` is the length of a pixel's side.
    Panel(const SliceView& view, const Slice& plane, double pixel);

    /// The engine's coordinates of a place in the panel, counted in pixels from its top left corner.
    Vec3 point(double x, double y) const;

    /// The field at each pixel's centre, row by row, in the engine's units.
    std::vector<Sample> sample(const Field& field) const;

    Slice slice;
    EngineAxes engine;
    int across;  ///< The axis that runs along a row.
    int down;
    Vec3 corner;
    glm::dvec2 step;  ///< Negative where the coordinate falls along a row or column.
    int width;
    int height;
};

}  // namespace kiln
