#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "formats/bake_place.h"
#include "formats/layout.h"

namespace kiln {

enum class ChunkState : std::uint32_t {
    kAbsent,   ///< Left to another shard.
    kStored,   ///< Has a file.
    kOutside,  ///< Every sample is +band_limit.
    kInside,   ///< Every sample is -band_limit.
};

/// What the index says about a chunk, as it lies in the file.
struct ChunkRecord {
    FileSum file;
    /// Where either is equal, so are the bytes; see `Fingerprint`.
    std::uint64_t quick_print = 0;
    std::uint64_t close_print = 0;
    ChunkState state = ChunkState::kAbsent;
    std::uint32_t check = 0;  ///< Covers the other fields and the chunk's key.

    void seal(const ChunkKey& key);
    bool is_sealed(const ChunkKey& key) const;
};
static_assert(sizeof(ChunkRecord) == 40);

/// What precedes the records in an index.
std::string index_header(const Layout& layout);

/// Whether `bytes` start like an index.
bool looks_like_index(Bytes bytes);

/// The index of a folder of chunks. Only the records that are asked for are read and checked.
class ChunkIndex {
public:
    /// Throws InputError.
    explicit ChunkIndex(const CommittedBake& bake);

    const Layout& layout() const { return layout_; }

    /// `key` is in the layout. Throws InputError.
    ChunkRecord record(const ChunkKey& key) const;

private:
    Path path_;
    Layout layout_;
    MappedFile file_;
    std::span<const ChunkRecord> records_;
};

}  // namespace kiln
