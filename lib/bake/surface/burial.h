#pragma once

#include "bake/sign/interior.h"
#include "bake/surface/pieces.h"

namespace kiln {

/// The real faces of `shell`, cut along the lines where they enter solids, each piece with its cover.
Surface find_covers(const Shell& shell, const std::vector<Role>& roles, const Interior& interior, const Box& baked);

}  // namespace kiln
