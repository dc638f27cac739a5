#pragma once

#include "inspect/lattice.h"

namespace kiln {

struct Statistics {
    float min = std::numeric_limits<float>::infinity();
    float max = -std::numeric_limits<float>::infinity();
    /// In voxels. One that the surface cuts counts by the share that its value puts inside.
    double inside = 0;
};

Statistics measure(const Lattice& lattice, const Progress& progress = {});

}  // namespace kiln
