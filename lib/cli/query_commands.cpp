#include "cli/query_commands.h"

#include <unistd.h>

#include <map>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "cli/query_output.h"
#include "core/parallel.h"
#include "query/collide_report.h"
#include "query/engine_field.h"
#include "query/text_layout.h"
#include "query/text_writer.h"
#include "scene/open_field.h"

namespace kiln {
namespace {

/// Of --memory, what chunks may take. The rest is for records and the program.
constexpr double kChunkShare = 0.5;

bool fails_on(const QueryRequest& request, std::string_view word) {
    return std::ranges::contains(request.fail_on, word);
}

Vec3 up_axis(const QueryRequest& request) { return EngineAxes(request.engine).turned(Vec3(0, 1, 0)); }

std::unique_ptr<Field> open_requested_field(const QueryRequest& request) {
    const VolumeOptions options{static_cast<std::size_t>(kChunkShare * request.memory),
                                request.tricubic ? Interpolation::kTricubic : Interpolation::kTrilinear};
    return in_engine_space(open_field(request.field, options), EngineAxes(request.engine));
}

/// The one record in `text`, which comes from the command line.
Records typed_record(const std::string& what, const std::string& text, RecordKind kind) {
    Records records;
    try {
        TextLayout(kind).read_line(text, records);
    } catch (const InputError& error) {
        throw UsageError(what + ": " + error.what());
    }
    if (records.size() != 1) throw UsageError(what + ": expected numbers");
    return records;
}

Records marker_records(const QueryRequest& request, RecordKind kind) {
    if (kind == RecordKind::kRay) throw UsageError("markers have no direction; give rays as text or .npy");
    Records records;
    for (Marker& marker : read_markers(request.points, request.markers))
        add_record(records, kind,
                   {EngineAxes(request.engine).to_engine(marker.position), {}, {}, std::move(marker.name), {}});
    return records;
}

std::unique_ptr<RecordSource> open_records(const QueryRequest& request, RecordKind kind) {
    const std::string extension = extension_of(request.points);
    constexpr std::array kLevels{".glb", ".gltf", ".fbx", ".dae", ".obj", ".3ds", ".blend", ".x3d"};
    if (std::ranges::contains(kLevels, extension)) return listed_records(marker_records(request, kind));
    const LevelOptions& markers = request.markers;
    if (!markers.include.empty() || !markers.exclude.empty() || !markers.tags.empty() || markers.scale || markers.up)
        throw UsageError("--include, --exclude, --tag, --scale and --up apply to markers; name a level with --points");
    if (!request.coordinates.empty())
        return listed_records(
            typed_record("coordinates", fmt::format("{}", fmt::join(request.coordinates, " ")), kind));
    if (extension == ".npy") return npy_records(request.points, kind);
    if (request.points.empty() && ::isatty(STDIN_FILENO) != 0) spdlog::info("type one record a line; Ctrl-D ends");
    return text_records(request.points.empty() ? "-" : request.points, kind);
}

/// A block is answered in order of place, so a larger one reads the field more thriftily.
BlockSchedule schedule_for(const QueryRequest& request, const Field& field, const AnswerOptions& options) {
    constexpr std::size_t kLeastRecords = 4096;
    const bool array = options.format == AnswerFormat::kArray;
    const std::size_t record_bytes = (array          ? 100
                                      : request.json ? 500
                                                     : 220) *
                                     (options.kind == RecordKind::kRay ? 2 : 1);
    const std::size_t fitting = (request.memory > 0 ? request.memory / 3 : std::size_t{1} << 30) / record_bytes;
    // Here each block may load the whole field once.
    if (field.exceeds_memory()) return {std::max(fitting, kLeastRecords), false};
    const std::size_t wanted = array ? 1 << 19 : 1 << 17;
    return {std::clamp(fitting / (thread_count() + 1), kLeastRecords, wanted), true};
}

Status report_estimates(const QueryRequest& request, std::size_t estimates, std::size_t total, bool shown) {
    const bool fail = estimates > 0 && fails_on(request, "estimate");
    if (fail || (estimates > 0 && !shown))
        spdlog::log(fail ? spdlog::level::err : spdlog::level::warn,
                    "{} of {} answers are estimates, from beyond the band or the bounds; bake with a wider --band or "
                    "more --padding, or see their bounds with 'point --json'",
                    estimates, total);
    return fail ? Status::kCheckFailed : Status::kDone;
}

void warn_of_narrow_band(const Field& field, double reach) {
    if (reach <= field.exact_reach()) return;
    spdlog::warn(
        "a reach of {:g} is beyond the exact band, so contacts may come some voxels early; bake with --band {}", reach,
        std::ceil(reach / field.voxel_size()) + 2);
}

}  // namespace

Status answer_records(const QueryRequest& request, RecordKind kind) {
    const bool array = extension_of(request.output) == ".npy";
    if (array && request.json) throw UsageError("--json cannot be written to a .npy file");
    const auto source = open_records(request, kind);
    const auto field = open_requested_field(request);

    AnswerOptions options = request.answers;
    options.kind = kind;
    options.format = array ? AnswerFormat::kArray : request.json ? AnswerFormat::kJson : AnswerFormat::kText;
    options.radius = std::max(request.radius, 0.0);
    warn_of_narrow_band(*field, options.radius);
    const BlockSchedule schedule = schedule_for(request, *field, options);
    const Answerer answerer(*field, options);

    QueryOutput output(request.output);
    if (array) output.start_array(answerer.rows_are_doubles() ? "<f8" : "<f4", {answerer.row_width()});
    std::size_t total = 0;
    std::size_t estimates = 0;
    for_each_block(*source, schedule, [&](const Records& records) {
        return [&, answers = answerer.answer(records)] {
            output.write(answers.bytes, answers.rows);
            total += answers.rows;
            estimates += answers.estimates;
        };
    });
    output.finish();
    return report_estimates(request, estimates, total, answerer.shows(Column::kEstimate));
}

Status check_collisions(const QueryRequest& request) {
    if (request.step && request.collide.height == 0) throw UsageError("--step needs --height");
    if (extension_of(request.output) == ".npy") throw UsageError("collide writes text or --json, not .npy");
    const auto source = open_records(request, RecordKind::kPoint);
    const auto field = open_requested_field(request);
    CollideOptions options = request.collide;
    options.up = up_axis(request);
    options.step = request.step.value_or(std::max(options.height / 6, field->voxel_size()));
    if (options.height > 0 && options.height < 2 * request.radius)
        throw UsageError("--height is the whole capsule's, so it cannot be less than twice --radius");
    if (request.needs_ground && !options.ground)
        options.ground = std::max({options.height, 2 * request.radius, field->voxel_size()});
    warn_of_narrow_band(*field, request.radius + options.buffer);

    const Gate gate{fails_on(request, "near"), fails_on(request, "estimate")};
    const int decimals = length_decimals(*field);
    QueryOutput output(request.output);
    BodyList bodies(request.radius, request.one_path);
    std::vector<CheckedBody> kept;
    std::map<Verdict, std::size_t> counts;
    bool failed = false;
    const auto check = [&](bool finished) {
        const std::vector<CheckedBody> checked = collide_all(*field, bodies.take(finished), options);
        for (const CheckedBody& one : checked) {
            ++counts[one.collision.verdict];
            failed = failed || gate.fails(one.collision);
        }
        if (!request.json) output.write(collision_lines(checked, decimals));
        if (request.json || !request.junit.empty()) kept.insert(kept.end(), checked.begin(), checked.end());
    };
    for_each_block(*source, {.overlap = false}, [&](const Records& records) {
        bodies.add(records);
        return [&] { check(false); };
    });
    check(true);
    if (request.json) output.write(collision_json(kept, gate, decimals));
    output.finish();
    if (!request.junit.empty()) {
        QueryOutput junit(request.junit);
        junit.write(collision_junit(kept, gate, request.field, decimals));
        junit.finish();
    }

    std::vector<std::string> tally;
    tally.reserve(counts.size());
    for (const auto& [verdict, count] : counts) tally.push_back(fmt::format("{} {}", count, spelled(verdict)));
    const bool fail = !request.fail_on.empty() && (failed || counts.empty());
    spdlog::log(fail ? spdlog::level::err : spdlog::level::info, "{}",
                counts.empty() ? "there are no records to check" : fmt::format("{}", fmt::join(tally, ", ")));
    return fail ? Status::kCheckFailed : Status::kDone;
}

Status move_particles(const QueryRequest& request) {
    if (extension_of(request.output) == ".npy") throw UsageError("-o takes text or --json here; use --tracks for .npy");
    RunOptions options = request.run;
    options.radius = request.radius;
    options.json = request.json;
    if (!request.velocity.empty())
        options.velocity = typed_record("--velocity", request.velocity, RecordKind::kPoint).points[0];
    if (request.gravity.find_first_of(", ") != std::string::npos) {
        options.move.gravity = typed_record("--gravity", request.gravity, RecordKind::kPoint).points[0];
    } else if (!request.gravity.empty()) {
        const double strength = typed_record("--gravity", "0 0 " + request.gravity, RecordKind::kPoint).points[0].z;
        options.move.gravity = -std::abs(strength) * up_axis(request);
    }
    const auto source = open_records(request, RecordKind::kBody);
    const auto field = open_requested_field(request);
    warn_of_narrow_band(*field, request.radius);

    QueryOutput output(request.output);
    std::optional<QueryOutput> tracks;
    if (!request.tracks.empty()) {
        tracks.emplace(request.tracks);
        options.tracks = extension_of(request.tracks) == ".npy" ? TrackFormat::kArray : TrackFormat::kCsv;
        options.tracks == TrackFormat::kArray ? tracks->start_array("<f8", {options.track_length(), 3})
                                              : tracks->write(kTrackHeader);
    }
    constexpr std::size_t kTrackPointsInBlock = 1 << 19;
    const std::size_t block = tracks || options.json ? kTrackPointsInBlock / options.track_length() + 1 : 1 << 15;
    std::size_t total = 0;
    std::size_t stuck = 0;
    std::size_t estimates = 0;
    for_each_block(*source, {block, false}, [&](const Records& records) {
        return [&, count = records.size(), run = run_particles(*field, records, total, options)] {
            if (tracks) tracks->write(run.tracks, count);
            output.write(run.lines);
            total += count;
            stuck += run.stuck;
            estimates += run.estimates;
        };
    });
    output.finish();
    if (tracks) tracks->finish();
    const bool fail = stuck > 0 && fails_on(request, "stuck");
    if (stuck > 0)
        spdlog::log(fail ? spdlog::level::err : spdlog::level::warn,
                    "{} of {} start in a solid and find no room nearby; move them, or lessen --radius", stuck, total);
    const Status status = report_estimates(request, estimates, total, request.json);
    return fail ? Status::kCheckFailed : status;
}

}  // namespace kiln
