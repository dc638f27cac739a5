#include "pipeline/folder_writer.h"

#include <unordered_set>
#include <utility>

#include <tbb/enumerable_thread_specific.h>

#include "core/parallel.h"
#include "formats/bytes.h"
#include "pipeline/shards.h"

namespace kiln {
namespace {

// A manifest lists its chunks up to this many; parsing more would slow every query down.
constexpr std::size_t kMostListedFiles = 256;

}  // namespace

FolderWriter::FolderWriter(Manifest manifest, Transaction& transaction, bool force)
    : manifest_(std::move(manifest)),
      layout_(manifest_),
      transaction_(transaction),
      reusable_(transaction, force),
      records_(layout_.size()) {}

FileSum FolderWriter::stage(const std::string& name, std::span<const Bytes> pieces) const {
    const FileSum sum = sum_of(pieces);
    OutputFile file(transaction_.staged(name));
    for (const Bytes piece : pieces) file.append(piece);
    file.close();
    return sum;
}

void FolderWriter::add(const ChunkKey& key, const Fingerprint& fingerprint, const std::function<EncodedChunk()>& make) {
    const std::string name = layout_.file_name(key);
    ChunkRecord& record = records_[layout_.number(key)];
    std::optional<std::uint64_t> close;
    const auto close_print = [&] { return close ? *close : close.emplace(fingerprint.close()); };
    if (const auto kept = reusable_.find(key, name, {fingerprint.quick, close_print})) {
        record = *kept;
        record.quick_print = fingerprint.quick;
        ++reused_;
        return;
    }
    record = {.file = {}, .quick_print = fingerprint.quick, .close_print = close_print()};
    const EncodedChunk chunk = make();
    record.state = chunk.state;
    ++baked_;
    if (chunk.state != ChunkState::kStored) return;
    record.file = stage(name, chunk.pieces);
    reusable_.note_staged(record);
}

Tally FolderWriter::commit() {
    Tally tally{baked_, reused_};
    std::vector<FileEntry> files;
    std::unordered_set<std::string> names{kIndexName};
    for (std::int64_t number = 0; number < layout_.size(); ++number) {
        const ChunkKey key = layout_.key(number);
        records_[number].seal(key);
        if (records_[number].state != ChunkState::kStored) continue;
        files.push_back({layout_.file_name(key), records_[number].file, layout_.samples(key)});
        names.insert(files.back().name);
        tally.bytes += files.back().sum.size;
    }
    const std::string header = index_header(layout_);
    const std::array index{bytes_of(header), std::as_bytes(std::span(std::as_const(records_)))};
    remove_file(transaction_.staged(kIndexName));
    manifest_.files = {{kIndexName, stage(kIndexName, index), {}}};
    tally.bytes += manifest_.files[0].sum.size;
    if (files.size() <= kMostListedFiles) manifest_.files.insert(manifest_.files.end(), files.begin(), files.end());
    transaction_.commit(manifest_, names);
    return tally;
}

Tally write_folder(const Manifest& manifest, const SampleSource& source, Transaction& transaction, bool force,
                   const Progress& progress) {
    const Layout layout(manifest);
    const std::vector<std::int64_t> numbers = chunks_of_shard(layout, source, manifest.shard.value_or(Shard()));
    FolderWriter writer(manifest, transaction, force);
    tbb::enumerable_thread_specific<ChunkEncoder> encoders([&] { return ChunkEncoder(layout, source); });
    std::atomic<std::size_t> done = 0;
    parallel_in_order(numbers.size(), [&](std::size_t i) {
        const ChunkKey key = layout.key(numbers[i]);
        const Fingerprint samples = source.fingerprint(key.layer, request_for(layout, key))
                                        .value_or(Fingerprint::of(manifest.input_hash, manifest.input_hash));
        writer.add(key, {layout.hash(key, samples.quick), [&] { return layout.hash(key, samples.close()); }},
                   [&] { return encoders.local().file(key); });
        progress(static_cast<double>(++done) / static_cast<double>(numbers.size()));
    });
    return writer.commit();
}

}  // namespace kiln
