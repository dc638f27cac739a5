#include "formats/chunk_encoder.h"

#include <algorithm>

#include <zstd.h>

#include "core/error.h"
#include "formats/bytes.h"
#include "formats/gradient.h"
#include "formats/level_set.h"
#include "formats/sample_boxes.h"

namespace kiln {
namespace {

/// Higher levels take twice the time for a few percent.
constexpr int kZstdLevel = 1;

template <class Value>
ChunkState state_of(std::span<const Value> values, Value outside, Value inside) {
    const Value first = values.front();
    if ((first != outside && first != inside) || !std::ranges::all_of(values, [=](Value v) { return v == first; }))
        return ChunkState::kStored;
    return first == outside ? ChunkState::kOutside : ChunkState::kInside;
}

std::size_t checked(std::size_t zstd_result) {
    if (ZSTD_isError(zstd_result) != 0)
        throw MachineError(std::string("cannot compress: ") + ZSTD_getErrorName(zstd_result));
    return zstd_result;
}

}  // namespace

IndexBox request_for(const Layout& layout, const ChunkKey& key) {
    const IndexBox box = layout.box(key);
    return layout.encoding(key.layer).gradient ? grown(box, 1).clipped(layout.grid().samples) : box;
}

EncodedChunk ChunkEncoder::file(const ChunkKey& key) {
    EncodedChunk chunk = key.layer == Layer::kBand ? brick_file(key) : texture_file(key);
    if (chunk.state == ChunkState::kStored && layout_.encoding().compression == Compression::kZstd)
        chunk.pieces = {compressed(chunk.pieces)};
    return chunk;
}

Bytes ChunkEncoder::texels(const ChunkKey& key) { return texels_of(key, samples(key)); }

std::pair<VdbNode, Bytes> ChunkEncoder::vdb_node(const Index3& at) {
    const IndexBox bricks = IndexBox{at, at + std::int64_t{1}}.scaled(kVdbNodeBricks);
    ask_for_bricks(bricks.clipped(layout_.grid().samples.blocks(kBrickSide)));
    const VdbNode node = encode_vdb_node(layout_, bricks_, at, encoded_);
    return {node, Bytes(encoded_).first(node.size())};
}

std::span<const float> ChunkEncoder::samples(const ChunkKey& key) {
    const IndexBox box = request_for(layout_, key);
    const std::span<float> values = room_in(samples_, box.count());
    key.layer == Layer::kCoarse ? source_.coarse(box, values) : source_.dense(box, values);
    return values;
}

Bytes ChunkEncoder::texels_of(const ChunkKey& key, std::span<const float> values) {
    const Encoding encoding = layout_.encoding(key.layer);
    const Quantizer quantizer = layout_.quantizer(key);
    const IndexBox box = layout_.box(key);
    Bytes texels = std::as_bytes(values);
    if (encoding.gradient || !quantizer.is_plain()) {
        const std::span<std::byte> out = room_in(encoded_, box.count() * encoding.texel_size());
        if (encoding.gradient)
            encode_gradient(request_for(layout_, key), values, box, quantizer, out.data());
        else
            quantizer.encode(values, out.data());
        texels = out;
    }
    if (expansion_of(encoding.format) == 1) return texels;
    const std::span<std::byte> text = room_in(recoded_, 2 * texels.size());
    to_hex(texels, text.data());
    return text;
}

void ChunkEncoder::ask_for_bricks(const IndexBox& bricks) {
    source_.band(bricks, bricks_);
    trim_bricks(bricks_, layout_.grid().samples, layout_.grid().band_limit());
}

EncodedChunk ChunkEncoder::texture_file(const ChunkKey& key) {
    const Grid& grid = layout_.grid();
    const std::span<const float> values = samples(key);
    if (key.layer == Layer::kDense && grid.band > 0) {
        const ChunkState state = state_of(values, grid.band_limit(), -grid.band_limit());
        if (state != ChunkState::kStored) return {state, {}};
    }
    frame_ = texture_frame(layout_.encoding(key.layer), layout_.box(key), grid.voxel_size, layout_.file_name(key));
    return {ChunkState::kStored, {bytes_of(frame_.header), texels_of(key, values), bytes_of(frame_.trailer)}};
}

EncodedChunk ChunkEncoder::brick_file(const ChunkKey& key) {
    ask_for_bricks(layout_.box(key));
    const std::span<const std::uint32_t> slots = bricks_.slots;
    const ChunkState state = state_of(slots, BrickSet::kOutside, BrickSet::kInside);
    if (state != ChunkState::kStored) return {state, {}};
    if (is_level_set(layout_.encoding().format)) return {state, {level_set_file()}};
    const Quantizer quantizer = layout_.quantizer(key);
    const std::span<const float> values = values_of(bricks_);
    if (quantizer.is_plain()) return {state, {std::as_bytes(slots), std::as_bytes(values)}};
    const std::span<std::byte> out = room_in(encoded_, values.size() * size_of(quantizer.precision()));
    quantizer.encode(values, out.data());
    return {state, {std::as_bytes(slots), out}};
}

Bytes ChunkEncoder::level_set_file() {
    std::vector<VdbNode> nodes;
    nodes_.clear();
    for_each_index(bricks_.box.blocks(kVdbNodeBricks), [&](const Index3& at) {
        VdbNode& node = nodes.emplace_back(encode_vdb_node(layout_, bricks_, at, encoded_));
        node.offset = nodes_.size();
        put_bytes(nodes_, Bytes(encoded_).first(node.size()));
    });
    file_.clear();
    write_vdb(
        layout_, std::move(nodes),
        [&](std::uint64_t offset, std::size_t size) { return bytes_of(nodes_).subspan(offset, size); },
        [&](Bytes bytes) { put_bytes(file_, bytes); });
    if (layout_.encoding().format == Format::kNvdb) file_ = make_nanovdb(std::move(file_));
    return bytes_of(file_);
}

Bytes ChunkEncoder::compressed(const std::vector<Bytes>& pieces) {
    file_.clear();
    for (const Bytes piece : pieces) put_bytes(file_, piece);
    if (!zstd_) zstd_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!zstd_) throw std::bad_alloc();
    const std::span<std::byte> out = room_in(recoded_, ZSTD_compressBound(file_.size()));
    return out.first(
        checked(ZSTD_compressCCtx(zstd_.get(), out.data(), out.size(), file_.data(), file_.size(), kZstdLevel)));
}

}  // namespace kiln
