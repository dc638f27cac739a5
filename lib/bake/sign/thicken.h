#pragma once

#include "bake/distance/engine.h"
#include "bake/sign/tile.h"

namespace kiln {

enum class Backing { kSheet, kThinWall };

/// Makes a layer behind the job's triangles inside: the corners of the cells that they cross, which is just enough for
/// interpolation to turn negative on every path through them. The job is a whole tile, limited to a cell's diagonal.
void mark_behind(const DistanceJob& job, Backing backing, TileBits& inside);

/// Makes the samples within the job's limit of its triangles inside.
void mark_within_limit(const DistanceJob& job, TileBits& inside);

}  // namespace kiln
