#pragma once

// Points on the surface of a volume, from which distances can be found where the volume does not hold them.

#include <vector>

#include "field/field.h"
#include "mesh/mesh.h"

namespace kiln::scene {

/// The surface points that are nearest to the faces of the volume's box, from places `spacing` apart on those.
/// The surface point that is nearest to any place outside is nearest to some place on a face, too.
std::vector<Vec3> outward_points(const Field& field, double spacing);

/// Points all over the surface, about `spacing` apart. Empty where a bare narrow band is too thin to find them.
std::vector<Vec3> surface_points(const Field& field, double spacing);

/// The point that is farthest from `centre` in each cell of a lattice, as collapsed triangles.
Mesh cloud_of(const std::vector<Vec3>& points, const Vec3& centre, double cell_size);

}  // namespace kiln::scene
