#pragma once

#include <cstdint>
#include <string>

#include "core/files.h"
#include "core/grid.h"
#include "formats/encoding.h"

namespace kiln {

/// What surrounds the texels in a file. Every texture format holds them x fastest, with no padding.
struct TextureFrame {
    std::string header;
    std::string trailer;
};

/// The frame of a file called `name` that holds `samples`.
TextureFrame texture_frame(const Encoding& encoding, const IndexBox& samples, double voxel_size,
                           const std::string& name);

/// The texels within a file, still as hexadecimal text where the format has that. They are found from the end, because
/// a header can hold the name that the file once had. Throws InputError, naming `path`.
Bytes texels_in(Bytes file, const Encoding& encoding, const IndexBox& samples, const Path& path);

/// 2 where texels are written as hexadecimal text, or else 1.
inline int expansion_of(Format format) { return format == Format::kAsset ? 2 : 1; }

/// `out` has room for twice the bytes.
void to_hex(Bytes bytes, std::byte* out);
/// `out` may be where `text` is.
void from_hex(Bytes text, std::byte* out);

}  // namespace kiln
