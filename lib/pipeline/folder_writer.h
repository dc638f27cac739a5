#pragma once

#include <functional>

#include "core/progress.h"
#include "formats/chunk_encoder.h"
#include "formats/transaction.h"
#include "pipeline/tally.h"

namespace kiln {

/// Bakes the chunks that neither the folder's earlier bake nor an interrupted one already holds, and commits.
/// `source` lies on the layout's grid. With `force`, nothing is reused.
Tally write_folder(const Manifest& manifest, const SampleSource& source, Transaction& transaction, bool force,
                   const Progress& progress);

void stage_file(const Transaction& transaction, const std::string& name, std::span<const Bytes> pieces);

/// Commits a folder with these records, one for each chunk. Their files are staged, or already in place.
/// Returns the size of the bake.
std::uint64_t commit_folder(Manifest manifest, std::vector<ChunkRecord> records, Transaction& transaction);

}  // namespace kiln
