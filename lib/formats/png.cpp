#include "formats/png.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>

#include <fmt/core.h>
#include <png.h>
#include <zlib.h>

#include "core/error.h"
#include "core/parallel.h"

namespace kiln {
namespace {

using Buffer = std::vector<std::uint8_t>;

/// Deflate cannot shrink data more than this, so a header that promises more is false.
constexpr std::size_t kMaxDeflateRatio = 1040;
constexpr std::size_t kStripBytes = 1 << 18;

class Reader {
public:
    explicit Reader(const Path& path) : path_(path), file_(path), rest_(file_.bytes()) {
        png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
        info_ = png_create_info_struct(png_);
        if (info_ == nullptr) throw std::bad_alloc();
        png_set_read_fn(png_, this, take);
    }
    Reader(const Reader&) = delete;
    ~Reader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    Image16 read() {
        png_read_info(png_, info_);
        const auto width = static_cast<int>(png_get_image_width(png_, info_));
        const auto height = static_cast<int>(png_get_image_height(png_, info_));
        if (std::int64_t{width} * height > kMaxImagePixels)
            throw InputError(path_, fmt::format("{}x{} is more than {} pixels; scale the picture down", width, height,
                                                kMaxImagePixels));
        if (png_get_rowbytes(png_, info_) * height > kMaxDeflateRatio * file_.bytes().size())
            png_error(png_, "it is cut short");
        png_set_expand_16(png_);
        if (std::endian::native == std::endian::little) png_set_swap(png_);
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        Image16 image(width, height, png_get_channels(png_, info_));
        for (int pass = 0; pass < passes; ++pass)
            for (int y = 0; y < height; ++y)
                png_read_row(png_, reinterpret_cast<png_bytep>(image.pixel(0, y)), nullptr);
        png_read_end(png_, nullptr);
        return image;
    }

private:
    static void fail(png_structp png, const char* cause) {
        throw InputError(static_cast<Reader*>(png_get_error_ptr(png))->path_,
                         fmt::format("cannot be read as a PNG: {}; save it again", cause));
    }

    static void take(png_structp png, png_bytep out, std::size_t size) {
        Bytes& rest = static_cast<Reader*>(png_get_io_ptr(png))->rest_;
        if (size > rest.size()) png_error(png, "it is cut short");
        std::memcpy(out, rest.data(), size);
        rest = rest.subspan(size);
    }

    Path path_;
    MappedFile file_;
    Bytes rest_;
    png_structp png_;
    png_infop info_;
};

// libpng compresses on one thread, which takes longer than drawing a picture. So strips of rows are deflated
// separately and joined into one stream.

struct Strip {
    Buffer packed;
    uLong checksum = 0;
    std::size_t plain_size = 0;
};

/// Rows `first` to `last` as differences from the row above (PNG's filter 2), high bytes first.
template <class Value>
Buffer filtered_rows(const Image<Value>& image, int first, int last) {
    const std::size_t count = std::size_t{1} * image.width * image.channels;
    const std::vector<Value> zeros(count);
    Buffer rows((last - first) * (count * sizeof(Value) + 1));
    std::uint8_t* out = rows.data();
    for (int y = first; y < last; ++y) {
        const Value* row = image.pixel(0, y);
        const Value* above = y == 0 ? zeros.data() : image.pixel(0, y - 1);
        *out++ = PNG_FILTER_VALUE_UP;
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (sizeof(Value) == 2) *out++ = (row[i] >> 8) - (above[i] >> 8);
            *out++ = row[i] - above[i];
        }
    }
    return rows;
}

Strip deflated(Buffer plain, bool thorough, bool ends_stream) {
    z_stream stream{};
    if (deflateInit2(&stream, thorough ? 6 : 1, Z_DEFLATED, -MAX_WBITS, 8, thorough ? Z_DEFAULT_STRATEGY : Z_RLE) !=
        Z_OK)
        throw std::bad_alloc();
    constexpr std::size_t kFlushBytes = 16;
    Strip strip{Buffer(deflateBound(&stream, plain.size()) + kFlushBytes), adler32(1, plain.data(), plain.size()),
                plain.size()};
    stream.next_in = plain.data();
    stream.avail_in = plain.size();
    stream.next_out = strip.packed.data();
    stream.avail_out = strip.packed.size();
    deflate(&stream, ends_stream ? Z_FINISH : Z_SYNC_FLUSH);
    strip.packed = Buffer(strip.packed.data(), stream.next_out);
    deflateEnd(&stream);
    return strip;
}

template <class Value>
std::vector<Strip> deflated_strips(const Image<Value>& image) {
    const int rows = static_cast<int>(1 + kStripBytes / (sizeof(Value) * image.width * image.channels));
    // A small picture takes no time either way, and is more likely to be kept.
    const bool thorough = std::int64_t{image.width} * image.height <= 500'000;
    std::vector<Strip> strips((image.height + rows - 1) / rows);
    parallel_each(strips.size(), 1, [&](int index) {
        const int last = std::min(image.height, (index + 1) * rows);
        strips[index] = deflated(filtered_rows(image, index * rows, last), thorough, last == image.height);
    });
    uLong checksum = 1;
    for (const Strip& strip : strips)
        checksum = adler32_combine(checksum, strip.checksum, static_cast<z_off_t>(strip.plain_size));
    strips.front().packed.insert(strips.front().packed.begin(), {0x78, 0x01});  // The zlib header.
    Buffer& tail = strips.back().packed;
    tail.resize(tail.size() + 4);
    png_save_uint_32(&tail[tail.size() - 4], checksum);
    return strips;
}

class Writer {
public:
    Writer() {
        const auto fail = [](png_structp, const char* cause) {
            throw MachineError(fmt::format("cannot make a PNG: {}", cause));
        };
        png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
        info_ = png_create_info_struct(png_);
        if (info_ == nullptr) throw std::bad_alloc();
        png_set_write_fn(png_, &file_, put, [](png_structp) {});
    }
    Writer(const Writer&) = delete;
    ~Writer() { png_destroy_write_struct(&png_, &info_); }

    template <class Value>
    std::vector<std::byte> encode(const Image<Value>& image) {
        constexpr std::array kColorTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                         PNG_COLOR_TYPE_RGBA};
        png_set_IHDR(png_, info_, image.width, image.height, 8 * sizeof(Value), kColorTypes.at(image.channels - 1),
                     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        png_write_info(png_, info_);
        for (const Strip& strip : deflated_strips(image)) chunk("IDAT", strip.packed);
        chunk("IEND", {});
        return std::move(file_);
    }

private:
    static void put(png_structp png, png_bytep data, std::size_t size) {
        auto& file = *static_cast<std::vector<std::byte>*>(png_get_io_ptr(png));
        const Bytes bytes = std::as_bytes(std::span(data, size));
        file.insert(file.end(), bytes.begin(), bytes.end());
    }

    void chunk(const char* name, const Buffer& data) {
        png_write_chunk(png_, reinterpret_cast<png_const_bytep>(name), data.data(), data.size());
    }

    std::vector<std::byte> file_;
    png_structp png_;
    png_infop info_;
};

}  // namespace

Image16 read_png(const Path& path) { return Reader(path).read(); }

std::vector<std::byte> encode_png(const Image8& image) { return Writer().encode(image); }
std::vector<std::byte> encode_png(const Image16& image) { return Writer().encode(image); }

}  // namespace kiln
