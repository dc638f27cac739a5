#pragma once

#include "formats/bake_place.h"
#include "pipeline/bake_input.h"

namespace kiln {

/// How the output is stored. Throws UsageError.
Encoding plan_encoding(const BakeOptions& options, const BakePlace& place);

/// The manifest of the bake, still without files. Appends to `warnings`. Throws UsageError, or InputError past a limit.
Manifest plan_bake(const BakeOptions& options, const Encoding& encoding, const BakeInput& input,
                   std::vector<std::string>& warnings);

}  // namespace kiln
