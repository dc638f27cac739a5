#include "formats/npy_header.h"

#include <charconv>
#include <cstring>

#include <fmt/ranges.h>

#include "core/error.h"

namespace kiln {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// What follows `key` in the header's dictionary, between the next `open` and `close`.
std::string_view entry(std::string_view text, std::string_view key, char open, char close) {
    const std::size_t begin = text.find(open, text.find(':', text.find(key)));
    const std::size_t end = begin == std::string_view::npos ? begin : text.find(close, begin + 1);
    if (end == std::string_view::npos) throw InputError(fmt::format("has no {} in its header", key));
    return text.substr(begin + 1, end - begin - 1);
}

}  // namespace

NpyHeader read_npy_header(std::string_view file) {
    if (!file.starts_with(kMagic) || file.size() < 12) throw InputError("is not a NumPy file");
    const std::size_t length_bytes = file[6] == 1 ? 2 : 4;
    std::size_t length = 0;
    std::memcpy(&length, &file[8], length_bytes);
    NpyHeader header;
    header.size = 8 + length_bytes + length;
    if (header.size > file.size()) throw InputError("is cut short within its header");
    const std::string_view text = file.substr(8 + length_bytes, length);
    header.type = entry(text, "descr", '\'', '\'');
    header.fortran_order = text.contains("True");
    std::string_view shape = entry(text, "shape", '(', ')');
    for (std::size_t start = 0; (start = shape.find_first_not_of(", L")) != std::string_view::npos;) {
        const auto [end, error] =
            std::from_chars(shape.data() + start, shape.data() + shape.size(), header.shape.emplace_back());
        if (error != std::errc()) throw InputError("has a broken shape in its header");
        shape.remove_prefix(end - shape.data());
    }
    return header;
}

std::string npy_header(std::string_view type, std::span<const std::size_t> shape) {
    constexpr char kTextBytes = 118;
    const std::string text =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, fmt::join(shape, ", "));
    return std::string(kMagic) + std::string{1, 0, kTextBytes, 0} + fmt::format("{:{}}\n", text, kTextBytes - 1);
}

}  // namespace kiln
