#include "query/text_layout.h"

#include <array>

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include "core/error.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {
namespace {

constexpr std::array kSeparators{';', '\t', ',', ' '};
constexpr std::string_view kBlanks = " \t";

/// The cells of a line, up to the last that is not empty. A quoted cell may hold the separator.
std::vector<std::string> split(std::string_view line, char separator) {
    std::vector<std::string> cells;
    const std::string_view ends = separator == ' ' ? kBlanks : std::string_view(&separator, 1);
    while (!line.empty()) {
        line.remove_prefix(std::min(line.find_first_not_of(separator == '\t' ? " " : kBlanks), line.size()));
        std::string& cell = cells.emplace_back();
        if (line.starts_with('"') && line.find('"', 1) != std::string_view::npos) {
            for (bool more = true; more;) {
                const std::size_t close = std::min(line.find('"', 1), line.size());
                cell += line.substr(1, close - 1);
                line.remove_prefix(std::min(close + 1, line.size()));
                if (more = line.starts_with('"'); more) cell += '"';
            }
        }
        const std::size_t end = std::min(line.find_first_of(ends), line.size());
        cell += trimmed(line.substr(0, end));
        line.remove_prefix(std::min(end + 1, line.size()));
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

std::optional<double> number_in(std::string_view cell, char separator) {
    const std::string_view original = cell = trimmed(cell);
    if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
    const std::size_t comma = cell.find(',');
    const fast_float::parse_options options(fast_float::chars_format::general,
                                            comma == std::string_view::npos ? '.' : ',');
    double value = 0;
    const auto [end, error] = fast_float::from_chars_advanced(cell.data(), cell.data() + cell.size(), value, options);
    if (error != std::errc() || end != cell.data() + cell.size()) return {};
    // Semicolons are what a spreadsheet separates with where the comma is its decimal mark.
    if (separator != ';' && comma != std::string_view::npos && cell.size() - comma == 4 && std::abs(value) >= 1 &&
        std::abs(value) < 1000)
        throw InputError(
            fmt::format("the comma in {} may mark decimals or thousands; write a decimal point, or "
                        "separate the columns with semicolons",
                        in_quotes(original)));
    return value;
}

const char* expected_columns(RecordKind kind) {
    return kind == RecordKind::kRay    ? "x y z dx dy dz"
           : kind == RecordKind::kBody ? "x y z, or x y z vx vy vz"
                                       : "x y z";
}

}  // namespace

TextLayout::Role role_of(std::string_view name, RecordKind kind) {
    name = trimmed(name);
    constexpr std::array kNames{"x", "y", "z", "vx", "vy", "vz", "radius", "name", "path"};
    constexpr std::array kRayNames{"ox", "oy", "oz", "dx", "dy", "dz"};
    for (std::size_t i = 0; i < kNames.size(); ++i)
        if (is_keyword(name, kNames[i]) ||
            (kind == RecordKind::kRay && i < kRayNames.size() && is_keyword(name, kRayNames[i])))
            return static_cast<TextLayout::Role>(i);
    return TextLayout::kIgnored;
}

Record record_of(std::span<const double> numbers, RecordKind kind) {
    if (!(numbers.size() == 3 && kind != RecordKind::kRay) && !(numbers.size() == 6 && kind != RecordKind::kPoint))
        throw InputError(fmt::format("found {} number{}, expected {}; other columns need a header that names them",
                                     numbers.size(), numbers.size() == 1 ? "" : "s", expected_columns(kind)));
    Record record;
    record.point = {numbers[0], numbers[1], numbers[2]};
    if (numbers.size() == 6) record.vector = Vec3(numbers[3], numbers[4], numbers[5]);
    return record;
}

std::string_view take_line(std::string_view& text) {
    const auto* const end = std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
    const std::string_view line(text.begin(), end);
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
    return line;
}

bool looks_like_record(std::string_view line) {
    line = trimmed(line);
    return line.starts_with('{') || line.starts_with('[') || line.find_first_of("+-.0123456789") == 0;
}

bool TextLayout::read_header(std::string_view line) {
    // NumPy and gnuplot write the header as a comment.
    const bool comment = trimmed(line).starts_with('#');
    const std::string_view names = comment ? trimmed(line).substr(1) : line;
    for (const char separator : kSeparators) {
        std::vector<Role> roles;
        std::array<int, kIgnored + 1> uses{};
        for (const std::string& cell : split(names, separator)) ++uses[roles.emplace_back(role_of(cell, kind_))];
        if (uses[kX] == 0 || uses[kY] == 0 || uses[kZ] == 0 || (comment && uses[kIgnored] > 0)) continue;
        if (*std::max_element(uses.begin(), uses.end() - 1) > 1) throw InputError("the header names a column twice");
        const int vector_columns = uses[kVectorX] + uses[kVectorY] + uses[kVectorZ];
        if (vector_columns != 3 && (vector_columns != 0 || kind_ == RecordKind::kRay))
            throw InputError(fmt::format("the header lacks columns; expected {}", expected_columns(kind_)));
        roles_ = std::move(roles);
        header_ = line;
        separator_ = comment ? '\0' : separator;
        return true;
    }
    return false;
}

void TextLayout::read_line(std::string_view line, Records& records) const {
    if (line.find_first_not_of(" \t,;\"\x1A") == std::string_view::npos) return;
    // A row such as `#1,4,0,2` under `name,x,y,z` is a record and no comment.
    const bool named_row =
        !roles_.empty() && roles_[0] == kName && separator_ > ' ' && std::ranges::count(line, separator_) >= 3;
    if (trimmed(line).starts_with('#') && !named_row) return;
    if (!roles_.empty()) return line == header_ ? void() : read_columns(line, records);
    line = trimmed(line);
    if (line.starts_with('{') || line.starts_with('['))
        return add_record(records, kind_, read_json_record(line, kind_));
    read_bare(line, records);
}

void TextLayout::read_columns(std::string_view line, Records& records) const {
    // A header in a comment does not say what separates the records' cells.
    const char separator = separator_ != '\0' ? separator_
                                              : *std::find_if(kSeparators.begin(), kSeparators.end() - 1,
                                                              [&](char each) { return line.contains(each); });
    std::vector<std::string> cells = split(line, separator);
    if (cells.size() > roles_.size())
        throw InputError(fmt::format("found {} columns, but the header has {}", cells.size(), roles_.size()));
    cells.resize(roles_.size());
    Record record;
    std::array<std::optional<double>, kRadius + 1> numbers;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const Role role = roles_[i];
        if (role == kName) record.name = cells[i];
        if (role == kPath) record.path = cells[i];
        if (role > kRadius || cells[i].empty()) continue;
        numbers[role] = number_in(cells[i], separator);
        if (!numbers[role])
            throw InputError(fmt::format("{} in column {} is not a number", in_quotes(cells[i]), i + 1));
    }
    const bool has_vector = numbers[kVectorX] || numbers[kVectorY] || numbers[kVectorZ];
    for (int role = kX; role <= (has_vector ? kVectorZ : kZ); ++role)
        if (!numbers[role])
            throw InputError(fmt::format("column {} is empty", std::ranges::find(roles_, role) - roles_.begin() + 1));
    record.point = {*numbers[kX], *numbers[kY], *numbers[kZ]};
    if (has_vector) record.vector = Vec3(*numbers[kVectorX], *numbers[kVectorY], *numbers[kVectorZ]);
    record.radius = numbers[kRadius];
    add_record(records, kind_, std::move(record));
}

void TextLayout::read_bare(std::string_view line, Records& records) const {
    std::string fault;
    for (const char separator : kSeparators) {
        const std::vector<std::string> cells = split(line, separator);
        if (cells.size() < 3 && (separator != ' ' || !fault.empty())) continue;
        std::vector<double> numbers;
        std::vector<std::size_t> words;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::optional<double> number = number_in(cells[i], separator);
            number ? numbers.push_back(*number) : words.push_back(i);
        }
        const bool named = words.size() == 1 && (words[0] == 0 || words[0] == numbers.size()) && numbers.size() >= 3;
        if (words.empty() || named) {
            Record record = record_of(numbers, kind_);
            if (named) record.name = cells[words[0]];
            return add_record(records, kind_, std::move(record));
        }
        if (fault.empty())
            fault = fmt::format("{} is not a number; expected {}, with or without a name, or a header with those names",
                                in_quotes(cells[words.back()]), expected_columns(kind_));
    }
    throw InputError(fault);
}

/// Reads the usual line, of numbers alone with one kind of separator, several times faster than `read_line`.
/// Returns the start of the next line, or null for any other line.
const char* TextLayout::read_plain_numbers(const char* at, const char* end, Records& records) const {
    std::array<double, 6> numbers{};
    const std::size_t count = !roles_.empty() ? roles_.size() : kind_ == RecordKind::kRay ? 6 : 3;
    char separator = separator_ != ' ' || !roles_.empty() ? separator_ : '\0';
    for (std::size_t i = 0; i < count; ++i) {
        while (at != end && *at == ' ') ++at;
        const auto result = fast_float::from_chars(at, end, numbers[i]);
        if (result.ec != std::errc() || result.ptr == end || !(std::abs(numbers[i]) <= kMaxCoordinate)) return nullptr;
        at = result.ptr + 1;
        if (i + 1 == count) break;
        if (separator == '\0' && std::ranges::count(kSeparators, *result.ptr) == 1) separator = *result.ptr;
        if (*result.ptr != separator || separator == '\0') return nullptr;
    }
    if (at[-1] == '\r' && at != end && *at == '\n') ++at;
    if (at[-1] != '\n') return nullptr;
    if (kind_ == RecordKind::kPoint) {
        records.points.emplace_back(numbers[0], numbers[1], numbers[2]);
    } else {
        add_record(records, kind_, record_of(std::span(numbers).first(count), kind_));
    }
    return at;
}

RecordBlock TextLayout::read_block(std::string_view text) const {
    constexpr std::array kInOrder{kX, kY, kZ, kVectorX, kVectorY, kVectorZ};
    const bool plain = roles_.size() <= kInOrder.size() && std::equal(roles_.begin(), roles_.end(), kInOrder.begin());
    RecordBlock block;
    block.records.points.reserve(text.size() / 20);
    try {
        while (!text.empty()) {
            ++block.lines;
            const char* const end = text.data() + text.size();
            if (const char* next = plain ? read_plain_numbers(end - text.size(), end, block.records) : nullptr) {
                text = {next, end};
            } else {
                read_line(take_line(text), block.records);
            }
        }
    } catch (const InputError& error) {
        block.fault = error.what();
    }
    return block;
}

}  // namespace kiln
