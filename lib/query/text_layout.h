#pragma once

#include <string_view>
#include <vector>

#include "query/records.h"

namespace kiln {

/// What the columns of a text mean: as its header says, or else as each line shows.
class TextLayout {
public:
    explicit TextLayout(RecordKind kind) : kind_(kind) {}

    /// Takes the columns from `line` if it names the coordinates. Throws InputError if it lacks others.
    bool read_header(std::string_view line);

    /// Appends the record of one line, if it is not empty or a comment. Throws InputError, with the cause alone.
    void read_line(std::string_view line, Records& records) const;

    /// Reads whole lines up to the first bad one.
    RecordBlock read_block(std::string_view text) const;

    /// What a column can be. The coordinates come first.
    enum Role { kX, kY, kZ, kVectorX, kVectorY, kVectorZ, kRadius, kName, kPath, kIgnored };

private:
    void read_columns(std::string_view line, Records& records) const;
    void read_bare(std::string_view line, Records& records) const;
    const char* read_plain_numbers(const char* at, const char* end, Records& records) const;

    RecordKind kind_;
    std::vector<Role> roles_;  ///< Empty without a header.
    std::string header_;
    char separator_ = ' ';
};

/// Removes the first line of `text`, which ends in LF, CRLF or CR, and returns it without its end.
std::string_view take_line(std::string_view& text);

/// Whether a line can only have been meant as a record, and not as a title.
bool looks_like_record(std::string_view line);

/// Reads an array of numbers, or an object whose keys are as a header's names. Throws InputError.
Record read_json_record(std::string_view line, RecordKind kind);

/// The role of a header's name or an object's key.
TextLayout::Role role_of(std::string_view name, RecordKind kind);

/// The record that a bare list of numbers stands for. Throws InputError for the wrong count.
Record record_of(std::span<const double> numbers, RecordKind kind);

}  // namespace kiln
