#pragma once

#include <string>
#include <string_view>

#include "core/geometry.h"

namespace kiln {

class Field;

/// How many decimals show a length of this field without its noise.
int length_decimals(const Field& field);

/// The same for a component of a unit vector.
inline constexpr int kUnitDecimals = 6;

/// `text` in quotes. Bytes that are not UTF-8 become replacement characters, as in `valid_utf8`.
std::string json_string(std::string_view text);
std::string valid_utf8(std::string_view text);

/// Builds lines of values: blank-separated words, comma-separated cells or JSON objects. Keys show only in JSON.
class LineWriter {
public:
    enum class Style { kWords, kCells, kJson };

    LineWriter(Style style, int decimals) : style_(style), decimals_(decimals) {}

    bool json() const { return style_ == Style::kJson; }

    void number(std::string_view key, double value, int decimals);
    void length(std::string_view key, double value) { number(key, value, decimals_); }
    void vector(std::string_view key, const Vec3& value) { numbers(key, value, decimals_); }
    void unit(std::string_view key, const Vec3& value) { numbers(key, value, kUnitDecimals); }
    void flag(std::string_view key, bool value) { word(key, json() ? value ? "true" : "false" : value ? "1" : "0"); }
    /// Writes `value` as it is.
    void word(std::string_view key, std::string_view value);
    /// Writes a user's text, in quotes where it needs them.
    void text(std::string_view key, std::string_view value);

    /// JSON only: the values up to `close_list` form an array, and have no keys.
    void open_list(std::string_view key);
    void close_list();

    void end_line();

    void reserve(std::size_t bytes) { buffer_.resize(std::max(buffer_.size(), bytes)); }

    /// Hands over all lines so far.
    std::string take();

private:
    /// Writes the separator and the key, and returns room for `bytes` more.
    char* start_value(std::string_view key, std::size_t bytes);
    void numbers(std::string_view key, const Vec3& value, int decimals);

    Style style_;
    int decimals_;
    std::string buffer_;
    std::size_t size_ = 0;
    bool line_started_ = false;
};

}  // namespace kiln
