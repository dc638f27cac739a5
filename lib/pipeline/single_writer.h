#pragma once

#include "core/progress.h"
#include "core/sample_source.h"
#include "formats/transaction.h"
#include "pipeline/tally.h"

namespace kiln {

/// Streams one volume and its coarse field to disk, and commits. `source` lies on the layout's grid.
Tally write_single(Manifest manifest, const SampleSource& source, Transaction& transaction, const Progress& progress);

}  // namespace kiln
