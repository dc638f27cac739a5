#include "query/answers.h"

#include <cstring>

#include <glm/gtc/bitfield.hpp>

#include "core/buckets.h"
#include "core/error.h"
#include "core/parallel.h"
#include "formats/names.h"
#include "query/text_writer.h"

namespace kiln {
namespace {

constexpr std::size_t kBatch = 256;

std::vector<Column> usual_columns(RecordKind kind, AnswerFormat format) {
    using enum Column;
    if (kind == RecordKind::kPoint) {
        if (format == AnswerFormat::kJson) return {kName, kDistance, kNormal, kClosest, kEstimate, kLower, kUpper};
        return {kDistance, kNormal};
    }
    if (format == AnswerFormat::kJson) return {kName, kHit, kT, kPosition, kNormal, kClosest, kEstimate};
    if (format == AnswerFormat::kArray) return {kT, kPosition, kNormal};
    return {kHit, kT, kPosition, kNormal};
}

/// The points' indices along a Z-order curve through `box`, so that each part of a field is needed for one short
/// stretch. Scattered points would otherwise wait for memory, or for the disk, nearly all of the time.
Buckets<std::uint32_t> order_by_place(std::span<const Vec3> points, const Box& box) {
    constexpr std::uint32_t kCubes = 32;  // Along the longest side.
    std::array<std::uint32_t, kCubes> spread{};
    for (std::uint32_t i = 0; i < kCubes; ++i) spread[i] = glm::bitfieldInterleave(i, 0U, 0U);
    const double scale = kCubes / max_component(box.size());
    std::vector<std::uint32_t> keys(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec3 cube = (points[i] - box.min) * scale;
        const auto bits = [&](double at) {
            return spread[static_cast<int>(std::min(kCubes - 1.0, std::max(0.0, at)))];
        };
        keys[i] = bits(cube.x) | bits(cube.y) << 1 | bits(cube.z) << 2;
    }
    return {std::size_t{kCubes} * kCubes * kCubes, [&](auto&& add) {
                for (std::uint32_t i = 0; i < keys.size(); ++i) add(keys[i], i);
            }};
}

bool is_vector(Column column) {
    return column == Column::kPosition || column == Column::kNormal || column == Column::kClosest;
}

}  // namespace

struct Answerer::Table {
    /// Together and aligned, because sorted answers are scattered back and each would wait for two cache lines.
    struct alignas(32) Row {
        Sample sample;
        Vec3f normal;
    };

    Table(std::size_t size, bool rays) : rows(size), hits(rays ? size : 0), stops(hits.size()) {}

    std::span<const Vec3> positions;
    std::vector<Row> rows;
    std::vector<Hit> hits;
    std::vector<Vec3> stops;

    bool missed(std::size_t i) const { return !hits.empty() && !hits[i].found(); }

    Vec3 vector(Column column, std::size_t i) const {
        if (column == Column::kNormal) return rows[i].normal;
        return column == Column::kPosition ? positions[i]
                                           : positions[i] - Vec3(rows[i].normal * rows[i].sample.distance);
    }

    double number(Column column, std::size_t i) const {
        switch (column) {
            case Column::kHit:
                return hits[i].found() ? 1 : 0;
            case Column::kT:
                return hits[i].t;
            case Column::kEstimate:
                return rows[i].sample.estimate ? 1 : 0;
            case Column::kLower:
                return rows[i].sample.lower;
            case Column::kUpper:
                return rows[i].sample.upper;
            default:
                return rows[i].sample.distance;
        }
    }
};

Answerer::Answerer(const Field& field, AnswerOptions options)
    : field_(field), options_(std::move(options)), chosen_columns_(!options_.columns.empty()) {
    if (!chosen_columns_) options_.columns = usual_columns(options_.kind, options_.format);
    if (options_.kind == RecordKind::kPoint && (shows(Column::kHit) || shows(Column::kT)))
        throw UsageError("--fields: 'hit' and 't' belong to rays");
    if (options_.format == AnswerFormat::kArray && shows(Column::kName))
        throw UsageError("--fields: a .npy array cannot hold names; write text or JSON");
}

bool Answerer::shows(Column column) const { return std::ranges::contains(options_.columns, column); }

std::size_t Answerer::row_width() const {
    return options_.columns.size() + 2 * std::ranges::count_if(options_.columns, is_vector);
}

bool Answerer::rows_are_doubles() const { return shows(Column::kPosition) || shows(Column::kClosest); }

void Answerer::fill(const Records& records, std::size_t first, std::size_t count, Table& table) const {
    std::span<const Vec3> points = std::span(records.points).subspan(first, count);
    if (options_.kind == RecordKind::kRay) {
        std::vector<Ray> rays;
        for (std::size_t i = first; i < first + count; ++i)
            rays.push_back({records.points[i], glm::normalize(records.vectors[i]), options_.reach,
                            records.radius(i, options_.radius)});
        const std::span hits = std::span(table.hits).subspan(first, count);
        field_.cast(rays, hits);
        for (std::size_t i = 0; i < count; ++i)
            table.stops[first + i] = rays[i].origin + (hits[i].found() ? hits[i].t : 0) * rays[i].direction;
        points = std::span(table.stops).subspan(first, count);
    }
    std::array<Sample, kBatch> samples;
    std::array<Vec3f, kBatch> normals;
    const bool with_normals = shows(Column::kNormal) || shows(Column::kClosest);
    if (with_normals && options_.normal_step <= 0) {
        field_.sample_with_normals(points, std::span(samples).first(count), std::span(normals).first(count));
    } else {
        if (with_normals) difference_normals(field_, points, std::span(normals).first(count), options_.normal_step);
        field_.sample(points, std::span(samples).first(count));
    }
    for (std::size_t i = 0; i < count; ++i) table.rows[first + i] = {samples[i], with_normals ? normals[i] : Vec3f(0)};
}

Answerer::Table Answerer::fill_sorted(const Records& records) const {
    const Buckets<std::uint32_t> places = order_by_place(records.points, field_.domain());
    const std::span order = places.all();
    const bool rays = options_.kind == RecordKind::kRay;
    Table table(records.size(), rays);
    parallel_runs(order.size(), 16 * kBatch, [&](std::size_t begin, std::size_t end) {
        Records near;
        Table found(kBatch, rays);
        for (std::size_t first = begin; first < end; first += kBatch) {
            const auto part = order.subspan(first, std::min(kBatch, end - first));
            near.points.resize(part.size());
            near.radii.clear();
            near.vectors.clear();
            for (std::size_t i = 0; i < part.size(); ++i) {
                near.points[i] = records.points[part[i]];
            }
            for (std::size_t i = 0; rays && i < part.size(); ++i) {
                near.radii.push_back(records.radius(part[i], -1));
                near.vectors.push_back(records.vectors[part[i]]);
            }
            fill(near, 0, part.size(), found);
            for (std::size_t from = 0; from < part.size(); ++from) {
                const std::size_t to = part[from];
                table.rows[to] = found.rows[from];
                if (!rays) continue;
                table.hits[to] = found.hits[from];
                table.stops[to] = found.stops[from];
            }
        }
    });
    return table;
}

std::string Answerer::as_text(const Records& records, const Table& table) const {
    const bool json = options_.format == AnswerFormat::kJson;
    LineWriter line(json ? LineWriter::Style::kJson : LineWriter::Style::kWords, length_decimals(field_));
    line.reserve(records.size() * 12 * row_width());
    std::array<std::string_view, spellings(Column{}).size()> keys;
    std::ranges::copy(spellings(Column{}), keys.begin());
    for (std::size_t i = 0; i < records.size(); ++i) {
        const bool missed = table.missed(i);
        for (const Column column : options_.columns) {
            const std::string_view key = keys[static_cast<std::size_t>(column)];
            if (column == Column::kName) {
                if (chosen_columns_ || !records.name(i).empty()) line.text(key, records.name(i));
            } else if (column == Column::kHit) {
                json ? line.flag(key, !missed) : line.word(key, missed ? "miss" : "hit");
            } else if (missed) {
                if (json) line.word(key, "null");
            } else if (column == Column::kEstimate) {
                line.flag(key, table.rows[i].sample.estimate);
            } else if (is_vector(column)) {
                column == Column::kNormal ? line.unit(key, table.rows[i].normal)
                                          : line.vector(key, table.vector(column, i));
            } else {
                line.length(key, table.number(column, i));
            }
        }
        if (missed && !json && !shows(Column::kHit)) line.word("", "miss");
        line.end_line();
    }
    return line.take();
}

template <class Number>
std::string Answerer::as_array(const Table& table) const {
    const std::size_t width = row_width();
    std::string bytes(table.rows.size() * width * sizeof(Number), '\0');
    // A batch at a time, so that each column finds its rows in the cache.
    for (std::size_t first = 0; first < table.rows.size(); first += kBatch) {
        const std::size_t end = std::min(first + kBatch, table.rows.size());
        char* start = &bytes[first * width * sizeof(Number)];
        const auto write = [&](const auto& value_of) {
            for (std::size_t i = first; i < end; ++i) {
                const auto value = value_of(i);
                std::memcpy(start + (i - first) * width * sizeof(Number), &value, sizeof value);
            }
            start += sizeof(value_of(first));
        };
        for (const Column column : options_.columns) {
            using Vector = glm::vec<3, Number>;
            constexpr Number kNone = std::numeric_limits<Number>::quiet_NaN();
            const bool kept_on_miss = column == Column::kHit || column == Column::kT;
            if (is_vector(column))
                write([&](std::size_t i) { return table.missed(i) ? Vector(kNone) : Vector(table.vector(column, i)); });
            else
                write([&](std::size_t i) {
                    return table.missed(i) && !kept_on_miss ? kNone : static_cast<Number>(table.number(column, i));
                });
        }
    }
    return bytes;
}

Answers Answerer::answer(const Records& records) const {
    const bool rays = options_.kind == RecordKind::kRay;
    const bool sort = records.size() >= (field_.exceeds_memory() ? kBatch : 64 * kBatch) &&
                      std::isfinite(max_component(field_.domain().size()));
    Table table = sort ? fill_sorted(records) : Table(records.size(), rays);
    for (std::size_t first = 0; !sort && first < records.size(); first += kBatch)
        fill(records, first, std::min(kBatch, records.size() - first), table);
    table.positions = rays ? table.stops : records.points;

    Answers answers;
    answers.rows = records.size();
    for (std::size_t i = 0; i < records.size(); ++i)
        answers.estimates += table.rows[i].sample.estimate && !table.missed(i) ? 1 : 0;
    answers.bytes = options_.format != AnswerFormat::kArray ? as_text(records, table)
                    : rows_are_doubles()                    ? as_array<double>(table)
                                                            : as_array<float>(table);
    return answers;
}

}  // namespace kiln
