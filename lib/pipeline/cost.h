#pragma once

#include "formats/bake_place.h"
#include "pipeline/bake_input.h"

namespace kiln {

/// Estimates, in bytes.
struct Cost {
    double disk = 0;
    double memory = 0;
    std::size_t threads = 1;  ///< That `memory` is for.
};

/// The cost with as many threads as fit `memory` (0 for the machine's). Throws InputError, naming a voxel size or band
/// that would fit, where the job is too large for that or for the disk at `place`.
Cost fit_cost(const Manifest& manifest, const BakeInput& input, const BakePlace& place, std::size_t memory);

/// Throws InputError unless the disk at `place` has room for a bake of `bytes`.
void require_disk(const Manifest& manifest, double bytes, const BakePlace& place);

/// Such as "2.8 GB".
std::string size_text(double bytes);

}  // namespace kiln
