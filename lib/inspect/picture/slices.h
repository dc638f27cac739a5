#pragma once

#include <span>
#include <string>
#include <vector>

#include "field/field.h"
#include "formats/engine.h"
#include "formats/png.h"

namespace kiln {

/// A plane across one axis.
struct Slice {
    int axis = 1;
    double position = 0;
};

/// What a picture shows. Positions and lengths are the engine's.
struct SliceView {
    std::vector<Slice> slices;  ///< Laid out in rows.
    Box box;                    ///< The part of each plane that is drawn.
    int size = 1024;            ///< Pixels along the longer side of all the slices together, roughly.
    EngineAxes engine;
};

/// Reads "y=1.5", or "y" for `count` evenly spaced slices through `box`. Throws UsageError.
std::vector<Slice> parse_slices(const std::string& text, const Box& box, int count);

/// Blue inside and orange outside, with contour lines, the zero line, rulers and a colour scale. Estimates are hatched.
Image8 draw_slices(const Field& field, const SliceView& view);

/// `other` less `field`, with the zero line of each.
Image8 draw_difference(const Field& field, const Field& other, const SliceView& view);

}  // namespace kiln
