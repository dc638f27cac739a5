#include "formats/chunk_index.h"

#include <algorithm>
#include <cstddef>

#include "core/hash.h"
#include "formats/bytes.h"

namespace kiln {
namespace {

constexpr std::string_view kMagic = "KILNINDX";

std::uint32_t check_of(const ChunkRecord& record, const ChunkKey& key) {
    const std::uint64_t seed = hash_value(key.at, key.layer == Layer::kCoarse ? 1 : 0);
    return static_cast<std::uint32_t>(hash_bytes(bytes_of_value(record).first(offsetof(ChunkRecord, check)), seed));
}

}  // namespace

void ChunkRecord::seal(const ChunkKey& key) { check = check_of(*this, key); }

bool ChunkRecord::is_sealed(const ChunkKey& key) const {
    return check == check_of(*this, key) && state <= ChunkState::kInside;
}

std::string index_header(const Layout& layout) {
    std::string header(kMagic);
    put(header, layout.hash(), layout.coarse_count(), layout.size() - layout.coarse_count());
    return header;
}

bool looks_like_index(Bytes bytes) {
    return bytes.size() >= kMagic.size() && std::ranges::equal(bytes.first(kMagic.size()), bytes_of(kMagic));
}

ChunkIndex::ChunkIndex(const CommittedBake& bake)
    : path_(bake.place().folder / kIndexName), layout_(bake.manifest()), file_(bake.open(kIndexName)) {
    const std::string header = index_header(layout_);
    require_intact(file_.text().starts_with(header) &&
                       file_.bytes().size() == header.size() + layout_.size() * sizeof(ChunkRecord),
                   path_);
    records_ = values_in<ChunkRecord>(file_.bytes().subspan(header.size()));
}

ChunkRecord ChunkIndex::record(const ChunkKey& key) const {
    const ChunkRecord record = records_[layout_.number(key)];
    require_intact(record.is_sealed(key), path_);
    return record;
}

}  // namespace kiln
