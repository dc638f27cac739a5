#include "pipeline/shards.h"

#include <atomic>
#include <numeric>

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"
#include "pipeline/folder_writer.h"

namespace kiln {
namespace {

Manifest whole_of(Manifest manifest) {
    manifest.shard.reset();
    manifest.files.clear();
    return manifest;
}

}  // namespace

std::pair<std::int64_t, std::int64_t> chunks_of_shard(const Layout& layout, const SampleSource& source,
                                                      const Shard& shard) {
    std::vector<double> before(layout.size() + 1);
    parallel_each(layout.size(), 64, [&](std::size_t number) {
        const ChunkKey key = layout.key(static_cast<std::int64_t>(number));
        before[number + 1] = source.work(key.layer, layout.box(key));
    });
    std::partial_sum(before.begin(), before.end(), before.begin());
    const auto start_of = [&](int index) -> std::int64_t {
        return index == shard.count
                   ? layout.size()
                   : std::ranges::lower_bound(before, before.back() * index / shard.count) - before.begin();
    };
    return {start_of(shard.index), start_of(shard.index + 1)};
}

ShardSet::ShardSet(std::span<const Path> folders) {
    for (const Path& folder : folders) {
        const Manifest& manifest = shards_.emplace_back(BakePlace(folder)).manifest();
        if (!manifest.shard) throw InputError(folder, "is not a shard; --merge joins folders baked with --shard");
        const Manifest& first = shards_[0].manifest();
        if (manifest.shard->count != first.shard->count || manifest.shard->input_hash != first.shard->input_hash ||
            manifest_text(whole_of(manifest)) != manifest_text(whole_of(first)))
            throw InputError(folder,
                             fmt::format("was baked from other geometry or options than {}; bake every shard alike",
                                         folders[0].string()));
    }
    const auto index_of = [](const CommittedBake& shard) { return shard.manifest().shard->index; };
    std::ranges::stable_sort(shards_, {}, index_of);
    const int count = shards_[0].manifest().shard->count;
    for (int index = 0; index < std::max<int>(count, shards_.size()); ++index) {
        if (index < std::ssize(shards_) && index_of(shards_[index]) < index)
            throw InputError(shards_[index].place().path(),
                             fmt::format("repeats shard {}/{}; give each shard once", index - 1, count));
        if (index >= std::ssize(shards_) || index_of(shards_[index]) > index)
            throw InputError(fmt::format(
                "shard {0}/{1} is missing; bake it with --shard {0}/{1} and give its folder too", index, count));
    }
    manifest_ = whole_of(shards_[0].manifest());
}

Tally ShardSet::merge(Transaction& transaction, const Progress& progress) const {
    const Layout layout(manifest_);
    std::vector<ChunkIndex> indexes;
    indexes.reserve(shards_.size());
    for (const CommittedBake& shard : shards_) indexes.emplace_back(shard);
    std::vector<ChunkRecord> records(layout.size());
    std::atomic<std::size_t> done = 0;
    parallel_in_order(records.size(), [&](std::size_t number) {
        const ChunkKey key = layout.key(static_cast<std::int64_t>(number));
        const std::string name = layout.file_name(key);
        const auto holder = std::ranges::find_if(
            indexes, [&](const ChunkIndex& index) { return index.record(key).state != ChunkState::kAbsent; });
        if (holder == indexes.end())
            throw InputError(fmt::format("no shard holds {}; bake every shard with the same release", name));
        records[number] = holder->record(key);
        if (records[number].state == ChunkState::kStored) {
            const CommittedBake& shard = shards_[holder - indexes.begin()];
            const MappedFile file = shard.open(name);
            require_intact(sum_of(file.bytes()) == records[number].file, shard.place().folder / name);
            stage_file(transaction, name, std::array{file.bytes()});
        }
        progress(static_cast<double>(++done) / static_cast<double>(records.size()));
    });
    return {0, done, commit_folder(manifest_, std::move(records), transaction)};
}

}  // namespace kiln
