#include "query/text_writer.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "field/field.h"

namespace kiln {
namespace {

constexpr int kMaxDecimals = 8;
constexpr std::size_t kMaxNumberBytes = 40;

/// The eight digits of `value`, the first in the lowest byte: it is split in halves, all of one size at once.
std::uint64_t eight_digits(std::uint32_t value) {
    const std::uint64_t fours = value / 10000 | std::uint64_t{value % 10000} << 32;
    const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007F;
    const std::uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    const std::uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
    return (twos - 10 * tens) << 8 | tens;
}

/// Writes `value` rounded to `decimals`, without trailing zeros. With std::to_chars this would be most of a query.
char* write_number(char* out, double value, int decimals) {
    static_assert(std::endian::native == std::endian::little);
    static constexpr std::array<std::uint32_t, 9> kPowers{1,      10,      100,      1000,     10000,
                                                          100000, 1000000, 10000000, 100000000};
    const double magnitude = std::abs(value);
    if (decimals > kMaxDecimals || !(magnitude < 1e9)) [[unlikely]]
        return std::to_chars(out, out + kMaxNumberBytes, value + 0.0, std::chars_format::general, 9).ptr;
    const auto rounded = static_cast<std::uint64_t>(
        static_cast<std::int64_t>(magnitude * kPowers[decimals] + 0.5));  // NOLINT(*-roundings)
    const std::uint64_t scaled = rounded * kPowers[kMaxDecimals - decimals];
    const auto whole = static_cast<std::uint32_t>(scaled / kPowers[kMaxDecimals]);
    *out = '-';
    out += static_cast<int>(value < 0) & static_cast<int>(scaled != 0);
    if (whole < 10) {
        *out++ = static_cast<char>('0' + whole);
    } else {
        out = std::to_chars(out, out + kMaxNumberBytes, whole).ptr;
    }
    const std::uint64_t digits = eight_digits(scaled % kPowers[kMaxDecimals]);
    const std::uint64_t letters = digits | 0x3030303030303030;
    *out = '.';
    std::memcpy(out + 1, &letters, sizeof letters);
    return digits == 0 ? out : out + 9 - std::countl_zero(digits) / 8;
}

}  // namespace

int length_decimals(const Field& field) {
    return std::max(2, static_cast<int>(std::ceil(-std::log10(field.precision()) - 1e-9)));
}

char* LineWriter::start_value(std::string_view key, std::size_t bytes) {
    if (const std::size_t needed = size_ + key.size() + bytes + 8; needed > buffer_.size()) buffer_.resize(2 * needed);
    char* out = buffer_.data() + size_;
    const bool first = !std::exchange(line_started_, true);
    if (!json()) {
        *out = style_ == Style::kWords ? ' ' : ',';
        return first ? out : out + 1;
    }
    if (first || out[-1] != '[') *out++ = first ? '{' : ',';
    if (key.empty()) return out;
    *out++ = '"';
    out = std::ranges::copy(key, out).out;
    *out++ = '"';
    *out++ = ':';
    return out;
}

void LineWriter::number(std::string_view key, double value, int decimals) {
    size_ = write_number(start_value(key, kMaxNumberBytes), value, decimals) - buffer_.data();
}

void LineWriter::numbers(std::string_view key, const Vec3& value, int decimals) {
    char* out = start_value(key, 3 * kMaxNumberBytes);
    if (json()) *out++ = '[';
    for (int axis = 0; axis < 3; ++axis) {
        if (axis > 0) *out++ = style_ == Style::kWords ? ' ' : ',';
        out = write_number(out, value[axis], decimals);
    }
    if (json()) *out++ = ']';
    size_ = out - buffer_.data();
}

void LineWriter::word(std::string_view key, std::string_view value) {
    size_ = std::ranges::copy(value, start_value(key, value.size())).out - buffer_.data();
}

void LineWriter::text(std::string_view key, std::string_view value) {
    if (json()) return word(key, json_string(value));
    const bool plain = !value.empty() && std::ranges::none_of(value, [](unsigned char letter) {
        return letter <= ' ' || letter == '"' || letter == ',' || letter == ';' || letter == '#';
    });
    if (plain) return word(key, value);
    std::string quoted = "\"";
    for (const char letter : value) {
        if (letter == '"') quoted += '"';
        quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    word(key, quoted + '"');
}

void LineWriter::open_list(std::string_view key) { word(key, "["); }

void LineWriter::close_list() {
    buffer_.resize(std::max(buffer_.size(), size_ + 8));
    buffer_[size_++] = ']';
}

void LineWriter::end_line() {
    if (size_ + 2 > buffer_.size()) buffer_.resize(size_ + 2);
    if (json()) buffer_[size_++] = '}';
    buffer_[size_++] = '\n';
    line_started_ = false;
}

std::string LineWriter::take() {
    buffer_.resize(std::exchange(size_, 0));
    return std::exchange(buffer_, {});
}

}  // namespace kiln
