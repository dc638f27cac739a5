#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "field/field.h"
#include "query/records.h"

namespace kiln {

/// What can be said about a point or a ray.
enum class Column { kName, kHit, kT, kPosition, kDistance, kNormal, kClosest, kEstimate, kLower, kUpper };
constexpr auto spellings(Column) {
    return std::array{"name", "hit", "t", "position", "distance", "normal", "closest", "estimate", "lower", "upper"};
}

enum class AnswerFormat { kText, kJson, kArray };

struct AnswerOptions {
    RecordKind kind = RecordKind::kPoint;  ///< Points or rays.
    AnswerFormat format = AnswerFormat::kText;
    std::vector<Column> columns;  ///< Empty for the usual ones.
    double normal_step = 0;       ///< 0 for the field's own normals.
    double radius = 0;            ///< Of rays whose record gives none.
    double reach = kInfinity;
};

/// A block of answers as they are written.
struct Answers {
    std::string bytes;
    std::size_t rows = 0;
    std::size_t estimates = 0;
};

/// Answers `point` and `ray`. For a ray, the columns describe the place where it stops.
class Answerer {
public:
    /// Throws UsageError for columns that do not apply.
    Answerer(const Field& field, AnswerOptions options);

    Answers answer(const Records& records) const;

    bool shows(Column column) const;
    /// Numbers in a row of an array.
    std::size_t row_width() const;
    /// Positions need doubles to stay exact far from the origin.
    bool rows_are_doubles() const;

private:
    struct Table;

    void fill(const Records& records, std::size_t first, std::size_t count, Table& table) const;
    Table fill_sorted(const Records& records) const;
    std::string as_text(const Records& records, const Table& table) const;
    template <class Number>
    std::string as_array(const Table& table) const;

    const Field& field_;
    AnswerOptions options_;
    bool chosen_columns_;
};

}  // namespace kiln
