#pragma once

#include <vector>

#include "core/progress.h"
#include "formats/chunk_index.h"
#include "formats/transaction.h"
#include "pipeline/tally.h"

namespace kiln {

/// The numbers of a shard's chunks, in order: a few runs of neighbours with its share of the work.
std::vector<std::int64_t> chunks_of_shard(const Layout& layout, const SampleSource& source, const Shard& shard);

/// All the shards of one bake.
class ShardSet {
public:
    /// Throws InputError unless the folders are complete and belong together.
    explicit ShardSet(std::span<const Path> folders);

    /// Of the whole bake, without files.
    const Manifest& manifest() const { return manifest_; }

    /// The size of all the shards' files.
    double bytes() const;

    /// Writes the bytes that one bake would have.
    Tally merge(Transaction& transaction, bool force, const Progress& progress) const;

private:
    std::vector<CommittedBake> shards_;
    Manifest manifest_;
};

}  // namespace kiln
