#include "query/records.h"

#include <utility>

#include <fmt/core.h>
#include <tbb/parallel_pipeline.h>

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

struct WorkedBlock {
    std::function<void()> finish;
    std::size_t lines = 0;
    std::string fault;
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
    const auto work = [&](const RecordSource::Parser& parse) {
        RecordBlock block = parse();
        return WorkedBlock{job(std::move(block.records)), block.lines, std::move(block.fault)};
    };
    const auto finish = [&](const WorkedBlock& block) {
        block.finish();
        lines += block.lines;
        if (!block.fault.empty()) throw InputError(source.place(lines) + ": " + block.fault);
    };
    // Only this loop waits for input. The pipeline ends when input pauses, and a short input never starts threads.
    while (RecordSource::Parser waiting = source.next(schedule.records)) {
        if (!schedule.overlap || !source.has_more_ready()) {
            finish(work(waiting));
            continue;
        }
        const auto take = [&](tbb::flow_control& control) {
            RecordSource::Parser parse = std::exchange(waiting, nullptr);
            if (!parse && source.has_more_ready()) parse = source.next(schedule.records);
            if (!parse) control.stop();
            return parse;
        };
        tbb::parallel_pipeline(
            thread_count() + 1,
            tbb::make_filter<void, RecordSource::Parser>(tbb::filter_mode::serial_in_order, take) &
                tbb::make_filter<RecordSource::Parser, WorkedBlock>(tbb::filter_mode::parallel, work) &
                tbb::make_filter<WorkedBlock, void>(tbb::filter_mode::serial_in_order, finish));
    }
}

}  // namespace kiln
