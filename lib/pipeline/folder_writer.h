#pragma once

#include <atomic>
#include <functional>

#include "core/progress.h"
#include "formats/chunk_encoder.h"
#include "pipeline/reuse.h"
#include "pipeline/tally.h"

namespace kiln {

/// Fills a folder with chunks, making only those that neither its earlier bake nor an interrupted one holds.
class FolderWriter {
public:
    /// With `force`, nothing is reused.
    FolderWriter(Manifest manifest, Transaction& transaction, bool force);

    /// Calls `make` unless a chunk with this fingerprint is at hand. Safe from many threads.
    void add(const ChunkKey& key, const Fingerprint& fingerprint, const std::function<EncodedChunk()>& make);

    /// Chunks that were not added are left to other shards.
    Tally commit();

private:
    FileSum stage(const std::string& name, std::span<const Bytes> pieces) const;

    Manifest manifest_;
    Layout layout_;
    Transaction& transaction_;
    ReusableChunks reusable_;
    std::vector<ChunkRecord> records_;
    std::atomic<std::size_t> baked_ = 0;
    std::atomic<std::size_t> reused_ = 0;
};

/// Bakes the manifest's chunks, or those of its shard, and commits. `source` lies on the layout's grid.
Tally write_folder(const Manifest& manifest, const SampleSource& source, Transaction& transaction, bool force,
                   const Progress& progress);

}  // namespace kiln
