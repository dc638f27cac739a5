#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/geometry.h"

namespace kiln {

/// Whether `word` is the lower-case `keyword` in any letter case.
bool is_keyword(std::string_view word, std::string_view keyword);

std::string_view trimmed(std::string_view text);

/// `text` without its UTF-8 byte-order mark.
std::string_view without_mark(std::string_view text);

/// The start of `word` in quotes, safe to print.
std::string in_quotes(std::string_view word);

/// Reads lines of blank-separated words. `#` starts a comment and a final `\` joins two lines.
/// Failures are InputErrors that give the line.
class TextScanner {
public:
    explicit TextScanner(std::string_view text);

    /// Moves to the next word, on this line or a later one. False at the end of the text.
    bool seek_word();
    /// Moves to the next word of this line. False if it has none.
    bool line_has_more() {
        while (at_ != end_ && *at_ == ' ') ++at_;
        return at_ != end_ && ((*at_ > '#' && *at_ != '\\') || has_more_after_blanks());
    }

    /// These read from the current line only. `word` is empty at its end.
    std::string_view word();
    double number();
    /// Three finite numbers.
    Vec3 point();
    /// A whole number. Anything in the word after `separator` is skipped.
    std::int64_t integer(char separator = ' ');
    /// Everything up to the end of the line, without outer blanks.
    std::string_view rest_of_line();

    /// What has not been read.
    std::string_view remaining() const { return {at_, end_}; }

    [[noreturn]] void fail(const std::string& message) const;

private:
    bool has_more_after_blanks();
    bool ends_word(const char* at) const { return at == end_ || *at == ' ' || (*at >= '\t' && *at <= '\r'); }
    [[noreturn]] void fail_expecting(std::string_view what);

    const char* begin_;
    const char* at_;
    const char* end_;
};

}  // namespace kiln
