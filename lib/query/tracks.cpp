#include "query/tracks.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"
#include "formats/names.h"
#include "query/text_writer.h"

namespace kiln {
namespace {

constexpr std::size_t kBatch = 128;

void write_outcome(LineWriter& line, const Particle& particle, bool estimate, std::span<const Vec3> track) {
    line.vector("position", particle.position);
    line.vector("velocity", particle.velocity);
    line.number("contacts", particle.contacts, 0);
    line.word("state", line.json() ? '"' + spelled(particle.motion) + '"' : spelled(particle.motion));
    if (line.json()) {
        line.length("radius", particle.radius);
        line.flag("recovered", particle.recovered);
        line.flag("estimate", estimate);
        if (particle.contacts > 0) line.vector("contact", particle.contact);
        if (particle.contacts > 0) line.unit("normal", particle.normal);
        line.open_list("track");
        for (const Vec3& point : track) line.vector("", point);
        line.close_list();
    }
    line.end_line();
}

/// Runs all steps and returns the tracks, by particle and time, where they are wanted.
std::vector<Vec3> simulate(const Field& field, std::span<Particle> particles, const RunOptions& options) {
    const std::size_t length = options.json || options.tracks != TrackFormat::kNone ? options.track_length() : 0;
    std::vector<Vec3> tracks(particles.size() * length);
    recover(field, particles);
    if (particles.size() == 1 && options.steps > 1) {
        const Particle& alone = particles[0];
        field.read_ahead(
            std::array{alone.position, alone.position + alone.velocity * (options.steps * options.move.time_step)});
    }
    for (int step = 0, point = 0; step <= options.steps; ++step) {
        if (step > 0) advance(field, particles, options.move);
        if (length == 0 || (step % options.every != 0 && step != options.steps)) continue;
        for (std::size_t i = 0; i < particles.size(); ++i) tracks[i * length + point] = particles[i].position;
        ++point;
    }
    return tracks;
}

Run run_batch(const Field& field, const Records& records, std::size_t first, std::size_t first_record,
              const RunOptions& options) {
    Run run;
    std::vector<Particle> particles;
    for (std::size_t i = first; i < std::min(first + kBatch, records.size()); ++i) {
        const double radius = records.radius(i, options.radius);
        if (radius < 0) throw UsageError(fmt::format("record {} has no radius; give --radius", first_record + i + 1));
        particles.push_back(
            {records.points[i], std::isnan(records.vectors[i].x) ? options.velocity : records.vectors[i], radius});
    }
    const std::vector<Vec3> tracks = simulate(field, particles, options);
    const std::size_t length = tracks.size() / particles.size();

    const int decimals = length_decimals(field);
    LineWriter line(options.json ? LineWriter::Style::kJson : LineWriter::Style::kWords, decimals);
    LineWriter row(LineWriter::Style::kCells, decimals);
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const bool estimate = field.sample_at(particles[i].position).estimate;
        run.estimates += estimate ? 1 : 0;
        run.stuck += particles[i].motion == Motion::kStuck ? 1 : 0;
        const std::span track = std::span(tracks).subspan(i * length, length);
        const std::string_view name = records.name(first + i);
        if (options.json && !name.empty()) line.text("name", name);
        write_outcome(line, particles[i], estimate, track);
        if (options.tracks != TrackFormat::kCsv) continue;
        const std::string path = name.empty() ? std::to_string(first_record + first + i + 1) : std::string(name);
        for (std::size_t point = 0; point < length; ++point) {
            row.text("", path);
            row.number("", std::min<double>(point * options.every, options.steps) * options.move.time_step, 8);
            row.vector("", track[point]);
            row.length("", particles[i].radius);
            row.end_line();
        }
    }
    run.lines = line.take();
    run.tracks = row.take();
    if (options.tracks == TrackFormat::kArray)
        run.tracks.assign(reinterpret_cast<const char*>(tracks.data()), std::span(tracks).size_bytes());
    return run;
}

}  // namespace

Run run_particles(const Field& field, const Records& records, std::size_t first_record, const RunOptions& options) {
    std::vector<Run> batches((records.size() + kBatch - 1) / kBatch);
    parallel_each(batches.size(), 1,
                  [&](std::size_t i) { batches[i] = run_batch(field, records, i * kBatch, first_record, options); });
    Run all;
    for (const Run& batch : batches) {
        all.lines += batch.lines;
        all.tracks += batch.tracks;
        all.stuck += batch.stuck;
        all.estimates += batch.estimates;
    }
    return all;
}

}  // namespace kiln
