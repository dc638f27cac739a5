#include "inspect/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mesh/choose.h"
#include "mesh/corners.h"

namespace kiln {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMostLines = 20;
constexpr std::size_t kMostRegions = 100;

/// A JSON array of three numbers, joined by `between`.
std::string triple(const Json& values, std::string_view between = ", ") {
    return fmt::format("{:.7g}", fmt::join(values.get<std::vector<double>>(), between));
}

std::string span_of(const Json& box) { return fmt::format("({}) to ({})", triple(box["min"]), triple(box["max"])); }

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view verdict(bool passed) { return passed ? "passed" : "FAILED"; }

}  // namespace

struct Report::Content {
    EngineAxes axes;
    Json json;
    std::string text;
    std::vector<std::string> warnings;

    double length(double world) const { return world * axes.units; }
    Json point(const Vec3& world) const {
        const Vec3 at = axes.to_engine(world) + 0.0;
        return {at.x, at.y, at.z};
    }
    Json box(const Box& world) const {
        if (world.empty()) return nullptr;
        const Vec3 a = axes.to_engine(world.min) + 0.0, b = axes.to_engine(world.max) + 0.0;
        const Vec3 min = lesser(a, b), max = greater(a, b), size = max - min;
        return {{"min", {min.x, min.y, min.z}}, {"max", {max.x, max.y, max.z}}, {"size", {size.x, size.y, size.z}}};
    }

    template <class... Values>
    void line(std::string_view label, fmt::format_string<Values...> format, Values&&... values) {
        text += fmt::format("{:<16}{}\n", label, fmt::format(format, std::forward<Values>(values)...));
    }
    void box_line(std::string_view label, const Json& bounds) {
        if (!bounds.is_null()) line(label, "{}, size {}", span_of(bounds), triple(bounds["size"], " x "));
    }
    void set_check(const char* name, bool passed, const Json& details) {
        json[name] = {{"passed", passed}};
        json[name].update(details);
        if (!passed) json["passed"] = false;
    }

    Json findings(std::string_view label, std::string_view measure, const Level& level, std::span<const Finding> all) {
        Json list = Json::array();
        for (const Finding& finding : all) {
            const std::string& name = level.objects[finding.object].name;
            list.push_back({{measure, length(finding.size)}, {"position", point(finding.position)}, {"object", name}});
            line(list.size() == 1 ? label : "", "{} {:.4g} at ({}) in {}", measure, length(finding.size),
                 triple(point(finding.position)), name);
        }
        return list;
    }

    Json objects(const Level& level) {
        Json list = Json::array();
        for (const LevelObject& object : level.objects) {
            Box bounds;
            for (const Face& face : std::span(level.mesh.faces).subspan(object.first_face, object.face_count))
                bounds.add(box_of(level.mesh.corners(face)));
            const bool is_collider = is_collider_name(object.name);
            list.push_back({{"name", object.name},
                            {"tags", object.tags},
                            {"collider", is_collider},
                            {"triangles", object.face_count},
                            {"position", point(object.position)},
                            {"bounds", box(bounds)}});
            if (list.size() > kMostLines) continue;
            const std::string shape = bounds.empty() ? fmt::format("no faces, at ({})", triple(point(object.position)))
                                                     : fmt::format("{}, {}", counted(object.face_count, "triangle"),
                                                                   triple(box(bounds)["size"], " x "));
            line(list.size() == 1 ? "objects" : "", "{}: {}{}{}", object.name, shape, is_collider ? ", collider" : "",
                 object.tags.empty() ? "" : fmt::format(", tagged {}", fmt::join(object.tags, ", ")));
        }
        if (list.size() > kMostLines) line("", "and {} more; --json lists all", list.size() - kMostLines);
        return list;
    }

    Json change(const Change& part) const {
        return {{"differing", part.differing},
                {"became_solid", part.became_solid},
                {"became_air", part.became_air},
                {"largest", length(part.largest)},
                {"largest_at", part.largest > 0 ? point(part.largest_at) : Json()},
                {"bounds", box(part.box)},
                {"surface_bounds", box(part.surface_box)}};
    }
};

Report::Report(const Subject& subject, Engine engine) : content_(new Content{EngineAxes(engine), {}, {}, {}}) {
    content_->json = {
        {"kind", spelled(subject.kind())}, {"engine", spelled(engine)}, {"passed", true}, {"warnings", Json::array()}};
}

Report::Report(Report&& other) noexcept = default;
Report::~Report() = default;

void Report::add_summary(const Subject& subject, const Lattice& lattice, const Statistics& statistics) {
    Content& out = *content_;
    const VolumeInfo& info = lattice.info();
    const Index3 size = out.axes.turned(lattice.samples()).size();
    const double voxel = out.length(lattice.voxel_size());
    Json summary = {{"voxel_size", voxel},
                    {"dimensions", {size.x, size.y, size.z}},
                    {"bounds", out.box(lattice.bounds(lattice.samples()))},
                    {"geometry", out.box(info.geometry)},
                    {"band", info.grid.band},
                    {"signed", info.is_signed},
                    {"min", out.length(statistics.min)},
                    {"max", out.length(statistics.max)},
                    {"inside_volume", statistics.inside * voxel * voxel * voxel}};
    const std::optional<Storage> storage = subject.storage();
    out.line("kind", "{}{}", spelled(subject.kind()), storage ? "" : ", sampled for this summary");
    out.line("grid", "{} x {} x {} samples, voxel size {:.7g}, {}{}", size.x, size.y, size.z, voxel,
             info.grid.band > 0 ? fmt::format("band {}", info.grid.band) : "dense", info.is_signed ? "" : ", unsigned");
    out.box_line("bounds", summary["bounds"]);
    out.box_line("geometry", summary["geometry"]);
    if (storage) {
        summary["storage"] = {{"format", storage->format}, {"precision", storage->precision},
                              {"engine", storage->engine}, {"chunk_size", info.grid.chunk_size},
                              {"chunks", storage->chunks}, {"bytes", storage->bytes}};
        out.line("storage", "{} as {}{}, {}, {:.4g} MB", storage->format, storage->precision,
                 storage->engine == "none" ? "" : " for " + storage->engine,
                 storage->chunks == 0
                     ? "one volume"
                     : fmt::format("{} of {} voxels", counted(storage->chunks, "chunk"), info.grid.chunk_size),
                 storage->bytes / 1e6);
    }
    out.line("range", "{:.7g} to {:.7g}", out.length(statistics.min), out.length(statistics.max));
    if (subject.is_flat()) {
        summary["inside_volume"] = 0;
        summary["inside_area"] = statistics.inside * voxel * voxel;
        out.line("inside area", "{:.5g}", summary["inside_area"].get<double>());
    } else {
        out.line("inside volume", "{:.5g}", summary["inside_volume"].get<double>());
    }
    out.json["summary"] = std::move(summary);
}

void Report::add_health(const Level& level, const Health& health) {
    Content& out = *content_;
    std::map<std::string, std::size_t> tags;
    for (const LevelObject& object : level.objects)
        for (const std::string& tag : object.tags) ++tags[tag];
    Json mesh = {
        {"triangles", level.mesh.faces.size()}, {"bounds", out.box(level.mesh.bounds())}, {"tags", Json::array()}};
    out.line("kind", "mesh, {} in {}", counted(level.mesh.faces.size(), "triangle"),
             counted(level.objects.size(), "object"));
    out.box_line("bounds", mesh["bounds"]);
    mesh["objects"] = out.objects(level);
    for (const auto& [tag, count] : tags) {
        mesh["tags"].push_back(tag);
        if (mesh["tags"].size() <= kMostLines) out.line(mesh["tags"].size() == 1 ? "tags" : "", "{} ({})", tag, count);
    }
    mesh.update({{"parts", health.parts},
                 {"open_parts", health.open_parts},
                 {"inward_parts", health.inward_parts},
                 {"holes", health.holes},
                 {"boundary_edges", health.boundary_edges},
                 {"non_manifold_edges", health.non_manifold_edges},
                 {"flipped_faces", health.flipped_faces},
                 {"doubled_faces", health.doubled_faces},
                 {"collapsed_faces", health.collapsed_faces}});
    out.line("parts", "{}, of which {} open and {} closed but facing inward", health.parts, health.open_parts,
             health.inward_parts);
    out.line("faces", "{} flipped, {} doubled, {} collapsed", health.flipped_faces, health.doubled_faces,
             health.collapsed_faces);
    out.line("edges", "{} on a boundary, {} non-manifold", health.boundary_edges, health.non_manifold_edges);
    out.line("holes", "{}", health.holes);
    mesh["largest_holes"] = out.findings("largest holes", "perimeter", level, health.largest_holes);
    mesh["thinnest_walls"] = out.findings("thinnest walls", "thickness", level, health.thinnest_walls);
    mesh["thin_wall"] = health.thin_wall ? Json(out.length(*health.thin_wall)) : Json();
    // In world units, as sdf-bake takes it.
    const double voxel = health.suggested_voxel_size;
    mesh["suggested_voxel_size"] = voxel > 0 ? Json(voxel) : Json();
    if (health.thin_wall) out.line("walls", "95% are at least {:.4g} thick", out.length(*health.thin_wall));
    if (voxel > 0) {
        const Vec3 samples = level.mesh.bounds().size() / voxel + 9.0;
        out.line("suggested", "--voxel-size {} (resolution {:.0f}, {:.0f} MB if dense)", voxel,
                 max_component(samples) - 9, std::ceil(samples.x * samples.y * samples.z * sizeof(float) / 1e6));
    }
    out.json["mesh"] = std::move(mesh);
}

void Report::add_verification(const Verification& verification) {
    Content& out = *content_;
    const auto& problems = verification.problems;
    out.set_check("verify", problems.empty(),
                  {{"files", verification.files}, {"checksums", verification.has_checksums}, {"problems", problems}});
    out.line("verify", "{}: {}", verdict(problems.empty()),
             verification.has_checksums
                 ? fmt::format("compared the checksums of {}", counted(verification.files, "file"))
                 : "read the file, which has no manifest with checksums");
    for (std::size_t i = 0; i < std::min(problems.size(), kMostLines); ++i) out.line("", "{}", problems[i]);
    if (problems.size() > kMostLines) out.line("", "and {} more; --json lists all", problems.size() - kMostLines);
}

void Report::add_agreement(const Level& level, const Agreement& found, double voxel_size) {
    Content& out = *content_;
    const std::string& near = level.objects[found.largest_near].name;
    out.set_check("against", found.passed(),
                  {{"samples", found.samples},
                   {"tolerance", out.length(found.tolerance)},
                   {"over_tolerance", found.over_tolerance},
                   {"mean", out.length(found.mean)},
                   {"rms", out.length(found.rms)},
                   {"percentile_99", out.length(found.percentile_99)},
                   {"largest", out.length(found.largest)},
                   {"largest_voxels", found.largest / voxel_size},
                   {"largest_at", out.point(found.largest_at)},
                   {"largest_near", near},
                   {"under_buried_faces", found.under_buried_faces},
                   {"air_judged", found.air.judged},
                   {"air_read_as_solid", found.air.wrong},
                   {"solid_judged", found.solid.judged},
                   {"solid_read_as_air", found.solid.wrong}});
    out.line("against", "{}: {} of {} samples err by more than {:.3g}", verdict(found.passed()), found.over_tolerance,
             found.samples, out.length(found.tolerance));
    out.line("error", "mean {:.3g}, RMS {:.3g}, 99th percentile {:.3g}", out.length(found.mean), out.length(found.rms),
             out.length(found.percentile_99));
    out.line("largest", "{:.3g} ({:.3g} voxels) at ({}), near {}", out.length(found.largest),
             found.largest / voxel_size, triple(out.point(found.largest_at)), near);
    out.line("wrong signs", "{} of {} in air, {} of {} in solids", found.air.wrong, found.air.judged, found.solid.wrong,
             found.solid.judged);
    if (found.under_buried_faces > 0)
        out.line("buried faces", "{} samples are deeper than a face within their solid", found.under_buried_faces);
}

void Report::add_difference(const Difference& found, double tolerance, double voxel_size) {
    Content& out = *content_;
    const Change& total = found.total;
    Json details = {{"compared", found.compared},
                    {"voxel_size", out.length(voxel_size)},
                    {"tolerance", out.length(tolerance)},
                    {"mean", out.length(found.mean)},
                    {"unmatched_solid", found.unmatched_solid},
                    {"region_count", found.regions.size()},
                    {"regions", Json::array()}};
    details.update(out.change(total));
    out.line("diff", "{}: {} of {} samples differ by more than {:.3g}", verdict(found.passed()), total.differing,
             found.compared, out.length(tolerance));
    if (total.largest > 0)
        out.line("largest", "{:.4g} ({:.3g} voxels) at ({}); mean {:.3g}", out.length(total.largest),
                 total.largest / voxel_size, triple(details["largest_at"]), out.length(found.mean));
    if (!total.surface_box.empty())
        out.line("surface", "{} samples became solid and {} air, within {}", total.became_solid, total.became_air,
                 span_of(details["surface_bounds"]));
    for (const Change& region : std::span(found.regions).first(std::min(found.regions.size(), kMostRegions))) {
        details["regions"].push_back(out.change(region));
        if (const std::size_t count = details["regions"].size(); count <= kMostLines)
            out.line(count == 1 ? "regions" : "", "{}: {} samples, by up to {:.4g}", span_of(out.box(region.box)),
                     region.differing, out.length(region.largest));
    }
    if (found.regions.size() > kMostLines) out.line("", "and {} more", found.regions.size() - kMostLines);
    if (found.unmatched_solid > 0)
        out.line("bounds differ", "{} solid samples lie in only one of the two; --bounds compares a shared part",
                 found.unmatched_solid);
    out.set_check("diff", found.passed(), details);
}

void Report::add_picture(const Path& file, std::span<const Slice> slices) {
    Json planes = Json::array();
    for (const Slice& slice : slices)
        planes.push_back({{"axis", std::string(1, "xyz"[slice.axis])}, {"position", slice.position}});
    content_->json["picture"] = {{"file", file.string()}, {"slices", planes}};
    content_->line("picture", "{}", file.string());
}

void Report::add_surface(const Path& file, const Mesh& mesh) {
    content_->json["surface"] = {
        {"file", file.string()}, {"vertices", mesh.vertices.size()}, {"triangles", mesh.faces.size()}};
    content_->line("surface", "{}, {} triangles", file.string(), mesh.faces.size());
}

void Report::add_warnings(std::span<const std::string> warnings) {
    content_->warnings.insert(content_->warnings.end(), warnings.begin(), warnings.end());
    content_->json["warnings"] = content_->warnings;
}

bool Report::passed() const { return content_->json["passed"]; }

const std::vector<std::string>& Report::warnings() const { return content_->warnings; }

const std::string& Report::text() const { return content_->text; }

std::string Report::json() const { return content_->json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace kiln
