#include "pipeline/reuse.h"

#include "core/error.h"
#include "core/parallel.h"
#include "formats/bake_files.h"
#include "formats/bytes.h"

namespace kiln {
namespace {

constexpr const char* kLogName = "finished";

bool has_sum(const Path& file, const FileSum& sum) {
    try {
        return sum_of(MappedFile(file).bytes()) == sum;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

std::optional<Tally> finished_already(const Manifest& job, const Transaction& transaction) {
    const std::optional<CommittedBake>& earlier = transaction.earlier();
    if (!earlier || earlier->manifest().shard != job.shard || !same_job(earlier->manifest(), job)) return {};
    try {
        const std::vector<FileEntry> files = list_files(*earlier);
        if (files[0].name != earlier->manifest().files[0].name) return {};
        parallel_each(files.size(), 4, [&](std::size_t i) { verify_file(*earlier, files[i]); });
        const Layout layout(job);
        Tally tally{.reused = static_cast<std::size_t>(layout.size())};
        for (const FileEntry& file : files) tally.bytes += file.sum.size;
        if (!job.shard) return tally;
        const ChunkIndex index(*earlier);
        for (std::int64_t number = 0; number < layout.size(); ++number)
            if (index.record(layout.key(number)).state == ChunkState::kAbsent) --tally.reused;
        return tally;
    } catch (const InputError&) {
        return {};
    }
}

ReusableChunks::ReusableChunks(const Transaction& transaction, bool ignore_all) : transaction_(transaction) {
    for (std::string& name : transaction.staged_chunks()) staged_names_.insert(std::move(name));
    const Path log = transaction.scratch(kLogName);
    if (!ignore_all && std::filesystem::is_regular_file(log)) {
        const MappedFile file(log);
        const Bytes whole = file.bytes().first(file.bytes().size() / sizeof(ChunkRecord) * sizeof(ChunkRecord));
        for (const ChunkRecord& record : values_in<ChunkRecord>(whole)) staged_[record.quick_print] = record;
    }
    remove_file(log);
    log_.emplace(log);
    for (const auto& [fingerprint, record] : staged_) note_staged(record);
    try {
        if (!ignore_all && transaction.earlier()) committed_.emplace(*transaction.earlier());
    } catch (const InputError&) {
        committed_.reset();  // A damaged bake is simply replaced.
    }
}

std::optional<ChunkRecord> ReusableChunks::find(const ChunkKey& key, const std::string& name,
                                                const Fingerprint& fingerprint) const {
    if (staged_names_.contains(name)) {
        const auto found = staged_.find(fingerprint.quick);
        if (found != staged_.end() && has_sum(transaction_.staged(name), found->second.file)) return found->second;
        remove_file(transaction_.staged(name));
    }
    return find_committed(key, name, fingerprint);
}

std::optional<ChunkRecord> ReusableChunks::find_committed(const ChunkKey& key, const std::string& name,
                                                          const Fingerprint& fingerprint) const {
    if (!committed_ || !committed_->layout().contains(key)) return {};
    try {
        const ChunkRecord record = committed_->record(key);
        if (record.quick_print != fingerprint.quick && record.close_print != fingerprint.close()) return {};
        if (record.state == ChunkState::kStored && !has_sum(transaction_.place().folder / name, record.file)) return {};
        return record;
    } catch (const InputError&) {
        return {};
    }
}

void ReusableChunks::note_staged(const ChunkRecord& record) {
    const std::lock_guard lock(mutex_);
    log_->append(bytes_of_value(record));
}

}  // namespace kiln
