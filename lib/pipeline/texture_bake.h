#pragma once

#include "pipeline/bake_job.h"
#include "scene/scene.h"

namespace kiln {

/// Bakes a 2D scene to a PNG or a NumPy array, with a manifest beside it. Throws an Error.
BakeSummary bake_texture(const Scene& scene, const BakeOptions& options, const Progress& progress);

}  // namespace kiln
