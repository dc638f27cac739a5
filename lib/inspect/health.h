#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "mesh/level.h"

namespace kiln {

/// Something measured at one place of a level.
struct Finding {
    double size;
    Vec3 position;
    std::size_t object;  ///< An index into `Level::objects`.
};

/// What a level's geometry is like, once vertices at one position count as one.
struct Health {
    std::size_t parts = 0;
    std::size_t open_parts = 0;
    std::size_t inward_parts = 0;  ///< Closed and facing inward: rooms or cavities.
    std::size_t holes = 0;         ///< Open borders that are more than a crack or a T-junction.
    std::size_t boundary_edges = 0;
    std::size_t non_manifold_edges = 0;
    std::size_t flipped_faces = 0;
    std::size_t doubled_faces = 0;
    std::size_t collapsed_faces = 0;
    std::vector<Finding> largest_holes;   ///< By the length of the border.
    std::vector<Finding> thinnest_walls;  ///< At most one for each object.
    std::optional<double> thin_wall;      ///< A twentieth of the wall area is thinner than this.
    double suggested_voxel_size = 0;
};

Health check_health(const Level& level);

}  // namespace kiln
