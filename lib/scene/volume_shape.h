#pragma once

#include <memory>

#include "field/volume_field.h"
#include "mesh/mesh.h"
#include "scene/node.h"

namespace kiln {
enum class SignMode;
}

namespace kiln::scene {

/// A baked volume, cut off at its box, whose distances continue smoothly and soundly outside it.
Shape volume(std::unique_ptr<VolumeReader> reader, const VolumeOptions& options = {});

/// A mesh as a volume with `resolution` voxels along its longest side. Chunks are baked as they are needed.
Shape baked_mesh(Mesh mesh, int resolution, SignMode sign, const VolumeOptions& options);

}  // namespace kiln::scene
