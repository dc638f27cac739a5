#pragma once

#include "render/camera.h"
#include "render/color.h"
#include "render/marks.h"

namespace kiln::render {

/// Draws tracks as lines and spots as dots, of a constant width. What lies behind the `depths` shows faintly.
void draw_marks(const Marks& marks, const Camera& camera, const Image<float>& depths, double tolerance, Image8& image);

}  // namespace kiln::render
