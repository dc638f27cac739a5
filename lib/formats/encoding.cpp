#include "formats/encoding.h"

#include <fmt/core.h>

#include "core/bricks.h"
#include "core/error.h"

namespace kiln {
namespace {

bool holds(Format format, Precision precision) {
    switch (format) {
        case Format::kVf:
        case Format::kNvdb:
            return precision == Precision::kF32;
        case Format::kVdb:
            return !is_quantized(precision);
        case Format::kNrrd:
            return precision != Precision::kF16;
        default:
            return true;
    }
}

void check_precision(const Encoding& encoding) {
    if (holds(encoding.format, encoding.precision)) return;
    std::string others;
    for (const std::string& name : names_of<Precision>())
        if (holds(encoding.format, *named<Precision>(name))) others += (others.empty() ? "" : " or ") + name;
    throw UsageError(fmt::format("the {} format cannot hold {} values; use --precision {}", spelled(encoding.format),
                                 spelled(encoding.precision), others));
}

}  // namespace

std::optional<Format> format_of(const Path& path) {
    const std::string extension = extension_of(path);
    return extension.empty() ? std::nullopt : named<Format>(extension.substr(1));
}

void check_encoding(const Encoding& encoding, int band, int chunk_size) {
    check_precision(encoding);
    const std::string format = spelled(encoding.format);
    const bool level_set = is_level_set(encoding.format);
    const bool scaled = encoding.value_scale != ValueScale::kWorld;
    if (level_set && band == 0)
        throw UsageError(fmt::format("a {} level set needs a band; use --band 3 or wider", format));
    if (level_set && scaled)
        throw UsageError(fmt::format("a {} level set holds true distances; leave out --value-scale", format));
    if (is_quantized(encoding.precision) && scaled)
        throw UsageError("--value-scale applies to f32 and f16; u16 and u8 have a range of their own, in the manifest");
    if (encoding.gradient && (level_set || encoding.format == Format::kVf))
        throw UsageError(
            fmt::format("the {} format has no four channels for --gradient; use ktx2, dds or asset", format));
    if (encoding.compression != Compression::kNone && (encoding.single || encoding.format != Format::kRaw))
        throw UsageError("--compress applies to a folder of raw chunks only");
    if (chunk_size < kMinChunkSize || chunk_size > kMaxChunkSize || chunk_size % kBrickSide != 0)
        throw UsageError(fmt::format("--chunk-size needs a multiple of {} from {} to {}, not {}", kBrickSide,
                                     kMinChunkSize, kMaxChunkSize, chunk_size));
}

}  // namespace kiln
