#pragma once

#include <span>

#include "core/grid.h"
#include "formats/quantizer.h"

namespace kiln {

/// Writes four channels for each sample of `box`: the unit normal, then the distance. `distances` covers `known`.
void encode_gradient(const IndexBox& known, std::span<const float> distances, const IndexBox& box,
                     const Quantizer& quantizer, std::byte* out);

/// Copies the distance channel of such texels. `out` may be where `texels` is.
void keep_distances(Bytes texels, Precision precision, std::byte* out);

}  // namespace kiln
