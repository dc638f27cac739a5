#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "formats/chunk_index.h"
#include "formats/transaction.h"
#include "pipeline/tally.h"

namespace kiln {

/// The earlier bake's tally, where it is this very job and all its files are intact.
std::optional<Tally> finished_already(const Manifest& job, const Transaction& transaction);

/// The chunks that need no baking: those of the folder's bake, and those that an interrupted one staged.
/// A file is reused only after its checksum has been checked. Safe from many threads.
class ReusableChunks {
public:
    ReusableChunks(const Transaction& transaction, bool ignore_all);

    /// The record of a chunk with this fingerprint, whose file is then in place or staged. Any other staged file of
    /// that name is removed, so that it cannot be committed.
    std::optional<ChunkRecord> find(const ChunkKey& key, const std::string& name, const Fingerprint& fingerprint) const;

    /// Logs a staged chunk for the next run, should this one not finish.
    void note_staged(const ChunkRecord& record);

private:
    std::optional<ChunkRecord> find_committed(const ChunkKey& key, const std::string& name,
                                              const Fingerprint& fingerprint) const;

    const Transaction& transaction_;
    std::optional<ChunkIndex> committed_;
    std::unordered_set<std::string> staged_names_;
    std::unordered_map<std::uint64_t, ChunkRecord> staged_;  ///< By quick fingerprint.
    std::mutex mutex_;
    std::optional<OutputFile> log_;
};

}  // namespace kiln
