#pragma once

#include <optional>

#include "render/picture.h"
#include "scene/scene.h"

namespace kiln::render {

/// The part of the plane that a 2D picture shows.
struct FlatView {
    Vec3 centre{0};
    double height = 1;  ///< World units.
};

/// Fits `bounds` in a picture; with `margin`, also what the style draws around them.
FlatView flat_view(const Box& bounds, bool margin, const FlatStyle& style, double aspect);

/// Draws a 2D scene. Edges are anti-aliased from the distance, so one sample a pixel is enough.
Image8 draw_flat(const Scene& scene, const Stage& stage, const FlatView& view, const PictureOptions& options,
                 const Progress& progress = {});

}  // namespace kiln::render
