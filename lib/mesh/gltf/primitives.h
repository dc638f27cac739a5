#pragma once

#include <vector>

#include "mesh/asset.h"
#include "mesh/gltf/document.h"

namespace kiln::gltf {

/// A glTF mesh in the pose that viewers show at rest.
struct PosedMesh {
    int mesh = 0;
    std::vector<double> weights;    ///< Of the morph targets.
    std::vector<Transform> joints;  ///< From the bind pose; empty without a skin.
};

/// Roughly the triangles that `decode` will make, from the document alone.
double declared_faces(const tinygltf::Model& model, const PosedMesh& posed);

/// The triangles of all its primitives, with only the vertices that they use.
Mesh decode(const tinygltf::Model& model, const PosedMesh& posed);

}  // namespace kiln::gltf
