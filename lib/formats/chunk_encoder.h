#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/sample_source.h"
#include "formats/chunk_index.h"
#include "formats/layout.h"
#include "formats/texture_frame.h"
#include "formats/vdb_writer.h"

struct ZSTD_CCtx_s;

namespace kiln {

/// A chunk's file in pieces, so that plain samples go from the source's buffer to the disk without a copy.
struct EncodedChunk {
    ChunkState state = ChunkState::kStored;
    std::vector<Bytes> pieces;
};

/// Asks a source for chunks and turns them into bytes, which last until the next call. It keeps its buffers, because
/// fresh memory is slow: use one for each thread.
class ChunkEncoder {
public:
    /// `source` lies on the layout's grid. Both outlive this.
    ChunkEncoder(const Layout& layout, const SampleSource& source) : layout_(layout), source_(source) {}

    /// The whole file of a chunk in a folder.
    EncodedChunk file(const ChunkKey& key);

    /// The texels of a dense or coarse chunk, as hexadecimal text where the format has that.
    Bytes texels(const ChunkKey& key);

    /// A node of a single VDB, and its bytes.
    std::pair<VdbNode, Bytes> vdb_node(const Index3& at);

private:
    std::span<const float> samples(const ChunkKey& key);
    Bytes texels_of(const ChunkKey& key, std::span<const float> values);
    void ask_for_bricks(const IndexBox& bricks);
    EncodedChunk texture_file(const ChunkKey& key);
    EncodedChunk brick_file(const ChunkKey& key);
    Bytes level_set_file();
    Bytes compressed(const std::vector<Bytes>& pieces);

    const Layout& layout_;
    const SampleSource& source_;
    std::vector<float> samples_;
    BrickSet bricks_;
    std::vector<std::byte> encoded_;
    std::vector<std::byte> recoded_;
    TextureFrame frame_;
    std::string nodes_;
    std::string file_;
    std::shared_ptr<ZSTD_CCtx_s> zstd_;
};

/// The request whose answer decides a chunk: its own box, or with a gradient one sample more on each side.
IndexBox request_for(const Layout& layout, const ChunkKey& key);

}  // namespace kiln
