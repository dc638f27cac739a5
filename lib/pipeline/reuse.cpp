#include "pipeline/reuse.h"

#include "core/error.h"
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

ReusableChunks::ReusableChunks(const Transaction& transaction, bool ignore_all) : transaction_(transaction) {
    for (std::string& name : names_in(transaction.place().staged_files())) staged_names_.insert(std::move(name));
    const Path log = transaction.scratch(kLogName);
    if (!ignore_all && std::filesystem::is_regular_file(log)) {
        const MappedFile file(log);
        const Bytes whole = file.bytes().first(file.bytes().size() / sizeof(ChunkRecord) * sizeof(ChunkRecord));
        for (const ChunkRecord& record : values_in<ChunkRecord>(whole)) staged_[record.fingerprint] = record;
    }
    remove_file(log);
    log_.emplace(log);
    for (const auto& [fingerprint, record] : staged_) note_staged(record);
    try {
        if (!ignore_all && transaction.place().has_manifest()) committed_.emplace(CommittedBake(transaction.place()));
    } catch (const InputError&) {
        committed_.reset();  // A damaged bake is simply replaced.
    }
}

std::optional<ChunkRecord> ReusableChunks::find(const ChunkKey& key, const std::string& name,
                                                std::uint64_t fingerprint) const {
    if (staged_names_.contains(name)) {
        const auto found = staged_.find(fingerprint);
        if (fingerprint != 0 && found != staged_.end() && has_sum(transaction_.staged(name), found->second.file))
            return found->second;
        remove_file(transaction_.staged(name));
    }
    return find_committed(key, name, fingerprint);
}

std::optional<ChunkRecord> ReusableChunks::find_committed(const ChunkKey& key, const std::string& name,
                                                          std::uint64_t fingerprint) const {
    if (fingerprint == 0 || !committed_ || !committed_->layout().contains(key)) return {};
    try {
        const ChunkRecord record = committed_->record(key);
        if (record.fingerprint != fingerprint) return {};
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
