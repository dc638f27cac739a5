#pragma once

#include <array>
#include <optional>

#include "core/files.h"
#include "formats/engine.h"
#include "formats/names.h"

namespace kiln {

enum class Format { kRaw, kVdb, kNpy, kNrrd, kDds, kKtx2, kVf, kAsset, kNvdb };
constexpr auto spellings(Format) {
    return std::array{"raw", "vdb", "npy", "nrrd", "dds", "ktx2", "vf", "asset", "nvdb"};
}

enum class Precision { kF32, kF16, kU16, kU8 };
constexpr auto spellings(Precision) { return std::array{"f32", "f16", "u16", "u8"}; }

/// What stored distances are divided by: nothing, or a length of the box that their file covers.
enum class ValueScale { kWorld, kLongest, kDiagonal };
constexpr auto spellings(ValueScale) { return std::array{"world", "longest", "diagonal"}; }

enum class Compression { kNone, kZstd };
constexpr auto spellings(Compression) { return std::array{"none", "zstd"}; }

inline bool is_level_set(Format format) { return format == Format::kVdb || format == Format::kNvdb; }
inline bool is_quantized(Precision precision) { return precision == Precision::kU16 || precision == Precision::kU8; }
inline int size_of(Precision precision) {
    return precision == Precision::kF32 ? 4 : precision == Precision::kU8 ? 1 : 2;
}

/// The format of the single volume that `path` names by its extension, if any.
std::optional<Format> format_of(const Path& path);

/// How samples become bytes.
struct Encoding {
    Format format = Format::kRaw;
    Precision precision = Precision::kF32;
    ValueScale value_scale = ValueScale::kWorld;
    Compression compression = Compression::kNone;
    Engine engine = Engine::kNone;
    bool single = false;    ///< One volume, not a folder of chunks.
    bool gradient = false;  ///< Four channels: the normal, then the distance.

    bool operator==(const Encoding&) const = default;
    int channels() const { return gradient ? 4 : 1; }
    int texel_size() const { return channels() * size_of(precision); }
};

inline constexpr int kMinChunkSize = 8;
inline constexpr int kMaxChunkSize = 1024;
inline constexpr int kMaxBand = 1 << 16;

/// Throws UsageError where the format cannot hold this encoding, band or chunk size.
void check_encoding(const Encoding& encoding, int band, int chunk_size);

}  // namespace kiln
