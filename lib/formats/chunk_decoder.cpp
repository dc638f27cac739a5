#include "formats/chunk_decoder.h"

#include <utility>
#include <vector>

#include <zstd.h>

#include "formats/bytes.h"
#include "formats/gradient.h"
#include "formats/level_set.h"
#include "formats/texture_frame.h"
#include "formats/volume_source.h"

namespace kiln {
namespace {

Blob decompressed(const Layout& layout, const ChunkKey& key, Bytes packed, const Path& path) {
    const std::uint64_t texel = layout.encoding(key.layer).texel_size();
    const std::uint64_t largest =
        layout.box(key).count() * (key.layer == Layer::kBand ? kBrickSamples * texel + sizeof(std::uint32_t) : texel);
    const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    require_intact(size <= largest, path);
    const auto bytes = std::make_shared<std::vector<std::byte>>(size);
    require_intact(ZSTD_decompress(bytes->data(), size, packed.data(), packed.size()) == size, path);
    return {*bytes, bytes};
}

Chunk decode_bricks(const Layout& layout, const ChunkKey& key, const Blob& file, const Path& path) {
    const IndexBox box = layout.box(key);
    const std::size_t table_size = box.count() * sizeof(std::uint32_t);
    require_intact(file.bytes.size() >= table_size, path);
    const auto slots = values_in<std::uint32_t>(file.bytes.first(table_size));
    std::size_t stored = 0;
    for (const std::uint32_t slot : slots)
        if (slot < BrickSet::kInside) require_intact(slot == stored++, path);
    const Bytes values = file.bytes.subspan(table_size);
    const Quantizer quantizer = layout.quantizer(key);
    require_intact(values.size() == stored * kBrickSamples * size_of(quantizer.precision()), path);
    if (quantizer.is_plain()) return {box, slots, values_in<float>(values), file.owner};
    BrickSet set{box, {slots.begin(), slots.end()}, std::vector<Brick>(stored)};
    quantizer.decode(values.data(), {reinterpret_cast<float*>(set.bricks.data()), stored * kBrickSamples});
    return chunk_of(std::move(set));
}

}  // namespace

Chunk decode_chunk(const Layout& layout, const ChunkKey& key, Blob file, const Path& path) {
    const Encoding encoding = layout.encoding(key.layer);
    if (is_level_set(encoding.format))
        return read_bricks(*read_level_set(file.bytes, encoding.format, path), layout.box(key),
                           layout.grid().band_limit());
    if (encoding.compression == Compression::kZstd) file = decompressed(layout, key, file.bytes, path);
    if (key.layer == Layer::kBand) return decode_bricks(layout, key, file, path);
    return decode_texels(layout, key, {texels_in(file.bytes, encoding, layout.box(key), path), file.owner});
}

Chunk decode_texels(const Layout& layout, const ChunkKey& key, Blob texels) {
    const Encoding encoding = layout.encoding(key.layer);
    const Quantizer quantizer = layout.quantizer(key);
    const IndexBox box = layout.box(key);
    const bool hex = expansion_of(encoding.format) == 2;
    const bool aligned = reinterpret_cast<std::uintptr_t>(texels.bytes.data()) % alignof(float) == 0;
    if (quantizer.is_plain() && aligned && !hex && !encoding.gradient)
        return {box, {}, values_in<float>(texels.bytes), std::move(texels.owner)};
    std::vector<std::byte> unpacked(hex || encoding.gradient ? box.count() * encoding.texel_size() : 0);
    if (hex) from_hex(std::exchange(texels.bytes, unpacked), unpacked.data());
    if (encoding.gradient) keep_distances(std::exchange(texels.bytes, unpacked), encoding.precision, unpacked.data());
    std::vector<float> values(box.count());
    quantizer.decode(texels.bytes.data(), values);
    return chunk_of(box, std::move(values));
}

Chunk uniform_chunk(const Layout& layout, const ChunkKey& key, ChunkState state) {
    const IndexBox box = layout.box(key);
    const bool inside = state == ChunkState::kInside;
    if (key.layer == Layer::kBand)
        return chunk_of({box, std::vector(box.count(), inside ? BrickSet::kInside : BrickSet::kOutside), {}});
    const float limit = layout.grid().band_limit();
    return chunk_of(box, std::vector(box.count(), inside ? -limit : limit));
}

}  // namespace kiln
