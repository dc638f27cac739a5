#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/geometry.h"

namespace kiln {

/// What follows a record's position.
enum class RecordKind { kPoint, kRay, kBody };

/// Consecutive records, by column. `radii`, `names` and `paths` may stop short of `points`.
struct Records {
    std::vector<Vec3> points;
    std::vector<Vec3> vectors;  ///< Directions of rays; velocities of bodies, not a number where none is given.
    std::vector<double> radii;  ///< Negative where none is given.
    std::vector<std::string> names;
    std::vector<std::string> paths;

    std::size_t size() const { return points.size(); }
    double radius(std::size_t i, double otherwise) const {
        return i < radii.size() && radii[i] >= 0 ? radii[i] : otherwise;
    }
    std::string_view name(std::size_t i) const { return i < names.size() ? names[i] : std::string_view(); }
    std::string_view path(std::size_t i) const { return i < paths.size() ? paths[i] : std::string_view(); }
};

/// One record as it was read.
struct Record {
    Vec3 point{0};
    std::optional<Vec3> vector;
    std::optional<double> radius;
    std::string name;
    std::string path;
};

/// Throws InputError, with the cause alone.
void check_record(const Record& record, RecordKind kind);

/// Checks a record and appends it.
void add_record(Records& records, RecordKind kind, Record record);

/// Coordinates and lengths beyond this are refused: their squares must fit a float.
inline constexpr double kMaxCoordinate = 1e15;

/// A part of the input, up to its first bad record.
struct RecordBlock {
    Records records;
    std::size_t lines = 0;  ///< How many were read, the bad one included.
    std::string fault;      ///< Empty if all are good.
};

/// Hands out records in blocks, which are read in order but can be parsed on any thread.
class RecordSource {
public:
    using Parser = std::function<RecordBlock()>;

    virtual ~RecordSource() = default;

    /// Waits for input and takes what has arrived, up to about `records`. Empty at the end.
    virtual Parser next(std::size_t records) = 0;

    /// Whether more input than was taken arrives within a moment.
    virtual bool has_more_ready() = 0;

    /// Names a line, counted from 1, for a message.
    virtual std::string place(std::size_t line) const = 0;
};

/// Text or JSON Lines; `-` is standard input.
std::unique_ptr<RecordSource> text_records(const Path& file, RecordKind kind);

/// The rows of a NumPy array.
std::unique_ptr<RecordSource> npy_records(const Path& file, RecordKind kind);

std::unique_ptr<RecordSource> listed_records(Records records);

/// What is done with a block, on any thread. It returns the rest of the work, which runs in the order of the input.
using BlockJob = std::function<std::function<void()>(Records&&)>;

struct BlockSchedule {
    std::size_t records = 8192;  ///< In a block.
    bool overlap = true;         ///< False works on one block at a time.
};

/// Runs `job` on all records. No answer waits for input that has not arrived, so that a caller can hold a dialogue.
/// A bad record throws InputError once those before it are finished.
void for_each_block(RecordSource& source, const BlockSchedule& schedule, const BlockJob& job);

}  // namespace kiln
