#pragma once

#include <span>
#include <vector>

#include "core/files.h"
#include "inspect/lattice.h"
#include "mesh/mesh.h"

namespace kiln {

/// The zero surface, facing the air. It is closed, also where the lattice ends within a solid.
Mesh extract_surface(const Lattice& lattice, const Progress& progress = {});

/// Throws UsageError unless `write_mesh` knows the extension.
void check_mesh_output(const Path& path);

/// Writes OBJ or binary PLY, with enough digits for `precision`. Throws MachineError.
void write_mesh(const Path& path, const Mesh& mesh, double precision);

/// A box of a field: a brick with its values in voxels, or, without values, all solid.
struct SurfacePart {
    IndexBox box;
    std::vector<float> values;
};

/// `kiln_mesh_surface` of the module "surface". All that `parts` leave out is air. Vertices are lattice positions.
using MeshSurface = void(std::vector<SurfacePart> parts, Mesh& mesh);

}  // namespace kiln
