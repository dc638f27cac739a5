#pragma once

#include <array>

#include "core/progress.h"
#include "render/color.h"
#include "render/world.h"

namespace kiln::render {

enum class Mode { kShaded, kDiffuse, kNormals, kDepth, kSteps, kOcclusion };
constexpr auto spellings(Mode) { return std::array{"shaded", "diffuse", "normals", "depth", "steps", "occlusion"}; }

struct PictureOptions {
    int width = 1280;
    int height = 720;
    Mode mode = Mode::kShaded;
    int samples = 0;  ///< Rays a pixel. 0 gives one, and more at edges unless the mode holds data.
    bool transparent = false;
    float exposure = 1;  ///< Multiplies the light.
};

/// Draws a 3D world in any mode but `kDepth`.
Image8 draw_picture(const World& world, const Stage& stage, const PictureOptions& options,
                    const Progress& progress = {});

/// The distance along each pixel's ray; infinite where it meets nothing.
Image<float> draw_depths(const World& world, const PictureOptions& options);

/// 65535 at `near`, falling linearly to 1 at `far`, and 0 for nothing; with `transparent`, also an opacity.
Image16 depth_picture(const Image<float>& depths, double near, double far, bool transparent);

Backdrop backdrop_of(const Stage& stage, bool transparent);

}  // namespace kiln::render
