#pragma once

#include "formats/bake_place.h"
#include "pipeline/bake_input.h"

namespace kiln {

/// Estimates, in bytes.
struct Cost {
    double disk = 0;
    double memory = 0;
};

Cost estimate_cost(const Manifest& manifest, const BakeInput& input);

/// Throws InputError, naming a voxel size or band that would fit, where the job is too large for the disk at `place`
/// or for `memory` (0 for the machine's).
void require_room(const Manifest& manifest, const BakeInput& input, const BakePlace& place, std::size_t memory);

/// Such as "2.8 GB".
std::string size_text(double bytes);

}  // namespace kiln
