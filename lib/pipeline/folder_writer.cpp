#include "pipeline/folder_writer.h"

#include <atomic>
#include <unordered_set>

#include <tbb/enumerable_thread_specific.h>

#include "core/parallel.h"
#include "formats/bytes.h"
#include "pipeline/reuse.h"
#include "pipeline/shards.h"

namespace kiln {
namespace {

// A manifest lists its chunks up to this many; parsing more would slow every query down.
constexpr std::size_t kMostListedFiles = 256;

}  // namespace

void stage_file(const Transaction& transaction, const std::string& name, std::span<const Bytes> pieces) {
    OutputFile file(transaction.staged(name));
    for (const Bytes piece : pieces) file.append(piece);
    file.close();
}

Tally write_folder(const Manifest& manifest, const SampleSource& source, Transaction& transaction, bool force,
                   const Progress& progress) {
    const Layout layout(manifest);
    const auto [first, end] = manifest.shard ? chunks_of_shard(layout, source, *manifest.shard)
                                             : std::pair<std::int64_t, std::int64_t>(0, layout.size());
    ReusableChunks reusable(transaction, force);
    std::vector<ChunkRecord> records(layout.size());
    std::atomic<std::size_t> reused = 0;
    std::atomic<std::size_t> done = 0;
    tbb::enumerable_thread_specific<ChunkEncoder> encoders([&] { return ChunkEncoder(layout, source); });
    parallel_in_order(end - first, [&, first = first, end = end](std::size_t i) {
        const ChunkKey key = layout.key(first + static_cast<std::int64_t>(i));
        const std::string name = layout.file_name(key);
        const auto source_print = source.fingerprint(key.layer, request_for(layout, key));
        const std::uint64_t fingerprint = source_print ? layout.hash(key, *source_print) | 1 : 0;
        ChunkRecord& record = records[first + i];
        if (const auto kept = reusable.find(key, name, fingerprint)) {
            record = *kept;
            ++reused;
        } else {
            const EncodedChunk chunk = encoders.local().file(key);
            record = {.file = {}, .fingerprint = fingerprint, .state = chunk.state};
            if (chunk.state == ChunkState::kStored) {
                record.file = sum_of(chunk.pieces);
                stage_file(transaction, name, chunk.pieces);
                reusable.note_staged(record);
            }
        }
        progress(static_cast<double>(++done) / static_cast<double>(end - first));
    });
    return {done - reused, reused, commit_folder(manifest, std::move(records), transaction)};
}

std::uint64_t commit_folder(Manifest manifest, std::vector<ChunkRecord> records, Transaction& transaction) {
    const Layout layout(manifest);
    std::vector<FileEntry> files;
    std::unordered_set<std::string> names;
    for (std::int64_t number = 0; number < layout.size(); ++number) {
        const ChunkKey key = layout.key(number);
        records[number].seal(key);
        if (records[number].state != ChunkState::kStored) continue;
        files.push_back({layout.file_name(key), records[number].file, layout.samples(key)});
        names.insert(files.back().name);
    }
    for (const std::string& name : names_in(transaction.place().staged_files()))
        if (!names.contains(name)) remove_file(transaction.staged(name));
    std::vector<std::string> obsolete = names_in(transaction.place().folder);
    std::erase_if(obsolete, [&](const std::string& name) { return !is_chunk_name(name) || names.contains(name); });

    const std::string header = index_header(layout);
    const std::array index{bytes_of(header), std::as_bytes(std::span(std::as_const(records)))};
    stage_file(transaction, kIndexName, index);
    manifest.files = {{kIndexName, sum_of(index), {}}};
    std::uint64_t bytes = manifest.files[0].sum.size;
    for (const FileEntry& file : files) bytes += file.sum.size;
    if (files.size() <= kMostListedFiles) manifest.files.insert(manifest.files.end(), files.begin(), files.end());
    transaction.commit(manifest, obsolete);
    return bytes;
}

}  // namespace kiln
