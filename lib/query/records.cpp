#include "query/records.h"

#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"

namespace kiln {
namespace {

void check_number(double value) {
    if (!(std::abs(value) <= kMaxCoordinate))
        throw InputError(fmt::format("{} is not a finite number within {:g}", value, kMaxCoordinate));
}

template <class Value>
void set_last(std::vector<Value>& column, std::size_t size, Value value, const Value& missing) {
    column.resize(size - 1, missing);
    column.push_back(std::move(value));
}

class ListedRecords final : public RecordSource {
public:
    explicit ListedRecords(Records records) : records_(std::move(records)) {}

    Parser next(std::size_t /*records*/) override {
        if (std::exchange(taken_, true)) return {};
        return [this] { return RecordBlock{.records = std::move(records_), .fault = {}}; };
    }
    bool has_more_ready() override { return false; }
    std::string place(std::size_t line) const override { return fmt::format("record {}", line); }

private:
    Records records_;
    bool taken_ = false;
};

}  // namespace

void check_record(const Record& record, RecordKind kind) {
    for (int axis = 0; axis < 3; ++axis) {
        check_number(record.point[axis]);
        if (record.vector) check_number((*record.vector)[axis]);
    }
    if (record.radius) check_number(*record.radius);
    if (record.radius.value_or(0) < 0) throw InputError("the radius is negative");
    if (kind == RecordKind::kRay && glm::length(record.vector.value_or(Vec3(0))) == 0)
        throw InputError("the ray has no direction");
}

void add_record(Records& records, RecordKind kind, Record record) {
    check_record(record, kind);
    records.points.push_back(record.point);
    if (kind != RecordKind::kPoint) records.vectors.push_back(record.vector.value_or(Vec3(std::nan(""))));
    if (record.radius) set_last(records.radii, records.size(), *record.radius, -1.0);
    if (!record.name.empty()) set_last(records.names, records.size(), std::move(record.name), {});
    if (!record.path.empty()) set_last(records.paths, records.size(), std::move(record.path), {});
}

std::unique_ptr<RecordSource> listed_records(Records records) {
    return std::make_unique<ListedRecords>(std::move(records));
}

void for_each_block(RecordSource& source, const BlockSchedule& schedule, const BlockJob& job) {
    std::size_t lines = 0;
    const auto job_for = [&](RecordSource::Parser parser) -> StreamJob {
        if (!parser) return {};
        return [&, parse = std::move(parser)] {
            RecordBlock block = parse();
            return [&, finish = job(std::move(block.records)), more = block.lines, fault = std::move(block.fault)] {
                finish();
                lines += more;
                if (!fault.empty()) throw InputError(source.place(lines) + ": " + fault);
            };
        };
    };
    // Only this loop waits for input. The stream ends when input pauses, and a short input never starts threads.
    while (StreamJob waiting = job_for(source.next(schedule.records))) {
        if (!schedule.overlap || !source.has_more_ready()) {
            waiting()();
            continue;
        }
        parallel_stream([&] {
            if (waiting) return std::exchange(waiting, nullptr);
            return source.has_more_ready() ? job_for(source.next(schedule.records)) : nullptr;
        });
    }
}

}  // namespace kiln
