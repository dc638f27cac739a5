#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/files.h"

namespace kiln {

/// The most pixels in a picture that is read or made: 16384 x 16384.
inline constexpr std::int64_t kMaxImagePixels = std::int64_t{1} << 28;

/// Rows from the top, with the channels of a pixel together.
template <class Value>
struct Image {
    int width = 0;
    int height = 0;
    int channels = 0;  ///< 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA.
    std::vector<Value> values;

    Image() = default;
    Image(int columns, int rows, int channel_count)
        : width(columns), height(rows), channels(channel_count), values(std::size_t{1} * columns * rows * channels) {}

    Value* pixel(int x, int y) { return &values[(std::size_t{1} * y * width + x) * channels]; }
    const Value* pixel(int x, int y) const { return &values[(std::size_t{1} * y * width + x) * channels]; }
};

using Image8 = Image<std::uint8_t>;
using Image16 = Image<std::uint16_t>;

/// Reads any PNG as it is stored, with no gamma applied: palettes and transparent colours become channels, and values
/// are scaled to 65535. Throws InputError.
Image16 read_png(const Path& path);

/// The bytes of a PNG file, the same for any thread count.
std::vector<std::byte> encode_png(const Image8& image);
std::vector<std::byte> encode_png(const Image16& image);

/// Replaces `path` in one step. Throws MachineError.
template <class Value>
void write_png(const Path& path, const Image<Value>& image) {
    replace_file(path, encode_png(image));
}

}  // namespace kiln
