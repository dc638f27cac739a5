#pragma once

#include <vector>

#include "bake/sign/shell.h"

namespace kiln {

/// How a part takes part in the sign; docs/field-rules.md explains the choice.
struct Role {
    bool solid = false;     ///< What it encloses, with its caps, is inside whatever surrounds it.
    bool summed = false;    ///< Its generalized winding number is added to that of the other summed parts.
    bool backdrop = false;  ///< A room, a terrain or a lone sheet: it lowers the winding number of the air it faces.
    bool sheet = false;     ///< Nothing solid need lie behind its faces.
    bool overlaps_itself = false;
    bool speck = false;  ///< About a voxel in size, yet of many faces: too fine to be worth cutting up.
    bool open = false;
    bool room = false;
    Box box;
};

/// In voxels: a gap under this is no gap, and probes stand this far from a face.
inline constexpr double kGap = 0.01;

std::vector<Role> assign_roles(const Shell& shell);

}  // namespace kiln
