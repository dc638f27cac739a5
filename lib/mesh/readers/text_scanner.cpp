#include "mesh/readers/text_scanner.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include "core/error.h"

namespace kiln {
namespace {

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

}  // namespace

bool is_keyword(std::string_view word, std::string_view keyword) {
    return std::ranges::equal(word, keyword, [](char a, char b) { return (a >= 'A' && a <= 'Z' ? a + 32 : a) == b; });
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kBlanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string_view without_mark(std::string_view text) { return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0); }

std::string in_quotes(std::string_view word) {
    constexpr std::size_t kLongest = 40;
    std::string text = "'";
    for (const unsigned char letter : word.substr(0, kLongest))
        text += letter >= ' ' && letter <= '~' ? std::string(1, letter) : fmt::format("\\x{:02X}", letter);
    return text + (word.size() > kLongest ? "...'" : "'");
}

TextScanner::TextScanner(std::string_view text)
    : begin_(without_mark(text).data()), at_(begin_), end_(text.data() + text.size()) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.substr(0, 2).contains('\0'))
        throw InputError("is UTF-16 or binary, not plain text; save it as UTF-8");
}

bool TextScanner::has_more_after_blanks() {
    for (; at_ != end_; ++at_) {
        if (*at_ == '#') at_ = std::find_if(at_, end_, is_line_end);
        if (at_ == end_ || is_line_end(*at_)) return false;
        if (*at_ == '\\') {
            const char* next = std::find_if(at_ + 1, end_, [](char c) { return c != ' ' && c != '\t'; });
            if (next == end_ || !is_line_end(*next)) return true;
            at_ = next + (std::string_view(next, end_).starts_with("\r\n") ? 1 : 0);
        } else if (!ends_word(at_) && *at_ != '\x1A') {  // DOS editors end a file with Ctrl-Z.
            return true;
        }
    }
    return false;
}

bool TextScanner::seek_word() {
    while (!line_has_more()) {
        if (at_ == end_) return false;
        ++at_;
    }
    return true;
}

std::string_view TextScanner::word() {
    if (!line_has_more()) return {};
    const char* start = at_;
    while (!ends_word(at_)) ++at_;
    return {start, at_};
}

double TextScanner::number() {
    if (!line_has_more()) fail_expecting("a number");
    const char* start = at_ + (*at_ == '+' ? 1 : 0);
    double value = 0;
    auto result = fast_float::from_chars(start, end_, value);
    // Exporters that follow the user's locale write decimal commas.
    if (result.ptr != end_ && *result.ptr == ',')
        result = fast_float::from_chars_advanced(start, end_, value,
                                                 fast_float::parse_options(fast_float::chars_format::general, ','));
    if (result.ptr == start || !(ends_word(result.ptr) || *result.ptr == '#')) fail_expecting("a number");
    at_ = result.ptr;
    return value;
}

Vec3 TextScanner::point() {
    const Vec3 point{number(), number(), number()};
    if (!std::isfinite(point.x + point.y + point.z)) fail("a coordinate is not a finite number; repair this vertex");
    return point;
}

std::int64_t TextScanner::integer(char separator) {
    if (!line_has_more()) fail_expecting("a whole number");
    std::int64_t value = 0;
    auto [next, error] = std::from_chars(at_ + (*at_ == '+' ? 1 : 0), end_, value);
    if (next != end_ && *next == separator)
        while (!ends_word(next)) ++next;
    if (error != std::errc() || !(ends_word(next) || *next == '#' || *next == '\\')) fail_expecting("a whole number");
    at_ = next;
    return value;
}

std::string_view TextScanner::rest_of_line() {
    const char* start = at_;
    while (at_ != end_ && !is_line_end(*at_)) ++at_;
    return trimmed({start, at_});
}

void TextScanner::fail(const std::string& message) const {
    const auto line = std::max(std::count(begin_, at_, '\n'), std::count(begin_, at_, '\r')) + 1;
    throw InputError(fmt::format("line {}: {}", line, message));
}

void TextScanner::fail_expecting(std::string_view what) {
    const std::string_view found = word();
    if (!found.empty()) fail(fmt::format("expected {}, not {}; correct it or export again", what, in_quotes(found)));
    fail(fmt::format("expected {}, but the {}; copy or export it again", what,
                     at_ == end_ ? "file is cut short" : "line ends"));
}

}  // namespace kiln
