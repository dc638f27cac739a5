#include "pipeline/shards.h"

#include <atomic>
#include <numeric>

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"
#include "formats/bake_files.h"
#include "pipeline/folder_writer.h"

namespace kiln {
namespace {

// One run would suffer wherever the estimate is wrong for a whole region. With many, a small edit would hand many
// chunks to another shard, whose cache lacks them.
constexpr int kRunsOfAShard = 4;

}  // namespace

std::vector<std::int64_t> chunks_of_shard(const Layout& layout, const SampleSource& source, const Shard& shard) {
    std::vector<double> work(layout.size(), 1);
    if (shard.count > 1)
        parallel_each(work.size(), 64, [&](std::size_t number) {
            const ChunkKey key = layout.key(static_cast<std::int64_t>(number));
            work[number] += source.work(key.layer, layout.box(key));
        });
    std::vector<std::int64_t> numbers;
    const auto deal = [&](std::int64_t first, std::int64_t end) {
        const double run_work =
            std::accumulate(work.begin() + first, work.begin() + end, 0.0) / kRunsOfAShard / shard.count;
        double before = 0;
        for (std::int64_t number = first; number < end; before += work[number++])
            if (static_cast<std::int64_t>((before + work[number] / 2) / run_work) % shard.count == shard.index)
                numbers.push_back(number);
    };
    deal(0, layout.coarse_count());
    deal(layout.coarse_count(), layout.size());
    return numbers;
}

ShardSet::ShardSet(std::span<const Path> folders) {
    for (const Path& folder : folders) {
        const Manifest& manifest = shards_.emplace_back(BakePlace(folder)).manifest();
        if (!manifest.shard) throw InputError(folder, "is not a shard; --merge joins folders baked with --shard");
        const Manifest& first = shards_[0].manifest();
        if (manifest.shard->count != first.shard->count || !same_job(manifest, first))
            throw InputError(folder,
                             fmt::format("was baked from other geometry or options than {}, or by another release; "
                                         "bake every shard alike",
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
    manifest_ = shards_[0].manifest();
    manifest_.shard.reset();
    manifest_.files.clear();
}

double ShardSet::bytes() const {
    double bytes = 0;
    for (const CommittedBake& shard : shards_)
        for (const FileEntry& file : list_files(shard)) bytes += static_cast<double>(file.sum.size);
    return bytes;
}

Tally ShardSet::merge(Transaction& transaction, bool force, const Progress& progress) const {
    const Layout layout(manifest_);
    std::vector<ChunkIndex> indexes;
    indexes.reserve(shards_.size());
    for (const CommittedBake& shard : shards_) indexes.emplace_back(shard);
    FolderWriter writer(manifest_, transaction, force);
    std::atomic<std::size_t> done = 0;
    parallel_in_order(layout.size(), [&](std::size_t number) {
        const ChunkKey key = layout.key(static_cast<std::int64_t>(number));
        const std::string name = layout.file_name(key);
        const auto holder = std::ranges::find_if(
            indexes, [&](const ChunkIndex& index) { return index.record(key).state != ChunkState::kAbsent; });
        if (holder == indexes.end()) throw InputError(fmt::format("no shard holds {}; bake every shard again", name));
        const ChunkRecord record = holder->record(key);
        std::optional<MappedFile> file;
        writer.add(key, Fingerprint::of(record.quick_print, record.close_print), [&]() -> EncodedChunk {
            if (record.state != ChunkState::kStored) return {record.state, {}};
            const CommittedBake& shard = shards_[holder - indexes.begin()];
            const Bytes bytes = file.emplace(shard.open(name)).bytes();
            require_intact(sum_of(bytes) == record.file, shard.place().folder / name);
            return {record.state, {bytes}};
        });
        progress(static_cast<double>(++done) / static_cast<double>(layout.size()));
    });
    return {0, done, writer.commit().bytes};
}

}  // namespace kiln
