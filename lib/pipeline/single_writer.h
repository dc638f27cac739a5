#pragma once

#include "core/progress.h"
#include "formats/layout.h"
#include "formats/transaction.h"
#include "pipeline/tally.h"

namespace kiln {

/// How many chunks along x a thread gathers before it writes them to a single texture.
std::int64_t chunks_in_a_run(const Layout& layout);

/// Streams one volume and its coarse field to disk, and commits. `source` lies on the layout's grid.
Tally write_single(Manifest manifest, const SampleSource& source, Transaction& transaction, const Progress& progress);

}  // namespace kiln
