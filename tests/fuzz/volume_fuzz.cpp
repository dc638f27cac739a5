#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "core/error.h"
#include "formats/bytes.h"
#include "formats/chunk_decoder.h"

namespace {

void decode(const kiln::Layout& layout, const kiln::ChunkKey& key, std::string_view file) {
    using namespace kiln;
    // A mapped file is aligned, and a copy on the heap is too.
    const std::vector<std::byte> bytes(bytes_of(file).begin(), bytes_of(file).end());
    const Chunk chunk = decode_chunk(layout, key, {bytes, nullptr}, "fuzz");
    const auto count = static_cast<std::size_t>(chunk.box.count());
    if ((key.layer == Layer::kBand ? chunk.slots.size() : chunk.values.size()) != count) std::abort();
    for (const std::uint32_t slot : chunk.slots)
        if (slot < BrickSet::kInside && (slot + std::size_t{1}) * kBrickSamples > chunk.values.size()) std::abort();
}

}  // namespace

/// The input is a manifest, then a zero byte and a chunk's file, which skips the checksum that would stop any change.
/// A manifest that is accepted must survive being written and read again, and a chunk must hold what it promises.
// NOLINTNEXTLINE(*-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kiln;
    constexpr std::int64_t kLargestChunk = 64;
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const std::string_view text = input.substr(0, input.find('\0'));
    Manifest manifest;
    try {
        manifest = parse_manifest(text, "fuzz");
    } catch (const InputError&) {
        return 0;
    }
    if (!same_job(manifest, parse_manifest(manifest_text(manifest), "fuzz"))) std::abort();
    if (is_level_set(manifest.encoding.format) || manifest.grid.chunk_size > kLargestChunk) return 0;
    const Layout layout(manifest);
    for (const std::int64_t number : {std::int64_t{0}, layout.size() - 1}) {
        try {
            decode(layout, layout.key(number), input.substr(std::min(size, text.size() + 1)));
        } catch (const InputError&) {
            continue;
        }
    }
    return 0;
}
