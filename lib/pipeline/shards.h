#pragma once

#include <utility>

#include "core/progress.h"
#include "formats/chunk_index.h"
#include "formats/transaction.h"
#include "pipeline/tally.h"

namespace kiln {

/// The chunk numbers of a shard, from the first up to the second: a run of neighbours with its share of the work.
std::pair<std::int64_t, std::int64_t> chunks_of_shard(const Layout& layout, const SampleSource& source,
                                                      const Shard& shard);

/// All the shards of one bake.
class ShardSet {
public:
    /// Throws InputError unless the folders are complete and belong together.
    explicit ShardSet(std::span<const Path> folders);

    /// Of the whole bake, without files.
    const Manifest& manifest() const { return manifest_; }

    /// Writes the bytes that one bake would have.
    Tally merge(Transaction& transaction, const Progress& progress) const;

private:
    std::vector<CommittedBake> shards_;
    Manifest manifest_;
};

}  // namespace kiln
