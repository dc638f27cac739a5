#include "render/marks.h"

#include <cstring>
#include <map>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "formats/npy_header.h"
#include "query/records.h"

namespace kiln::render {
namespace {

using Json = nlohmann::json;

Vec3 vector_of(const Json& json) {
    return {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>()};
}

/// One result of `collide`, `move` or `ray`.
void add_result(const Json& result, Marks& marks) {
    if (const auto track = result.find("track"); track != result.end() && !track->empty()) {
        std::vector<Vec3>& points = marks.tracks.emplace_back();
        for (const Json& point : *track) points.push_back(vector_of(point));
    }
    const std::string status = result.value("status", "hit");
    const auto verdict = status == "clear"  ? Marks::Verdict::kClear
                         : status == "near" ? Marks::Verdict::kNear
                                            : Marks::Verdict::kHit;
    const bool touches = (status == "hit" || status == "near") && result.contains("contact");
    if (touches || result.value("hit", false))
        marks.spots.push_back({vector_of(result.at(touches ? "contact" : "position")),
                               result.contains("normal") ? vector_of(result["normal"]) : Vec3(0), verdict});
    else if (result.contains("status"))
        marks.spots.push_back({vector_of(result.at("position")), Vec3(0), verdict});
    else if (!result.contains("track") && !result.contains("hit"))
        throw InputError("holds no track or contact; write it with --json from sdf-query collide, move or ray");
}

/// One report, or JSON Lines.
void read_json(const Path& path, std::string_view text, Marks& marks) {
    std::istringstream stream{std::string(text)};
    try {
        for (Json json; !(stream >> std::ws).eof();) {
            stream >> json;
            if (!json.contains("results")) add_result(json, marks);
            for (const Json& result : json.contains("results") ? std::move(json["results"]) : Json::array())
                add_result(result, marks);
        }
    } catch (const Json::exception& error) {
        throw InputError(path, fmt::format("is not what sdf-query writes: {:.200}", error.what()));
    } catch (const InputError& error) {
        throw InputError(path, error.what());
    }
}

/// Particles x times x 3.
void read_array(const Path& path, const MappedFile& file, Marks& marks) {
    try {
        const NpyHeader header = read_npy_header(file.text());
        const std::vector<std::size_t>& shape = header.shape;
        if (header.type != "<f8" || header.fortran_order || shape.size() != 3 || shape[1] == 0 || shape[2] != 3)
            throw InputError("is not an array of tracks; write it with sdf-query move --tracks");
        const Bytes values = file.bytes().subspan(header.size);
        if (shape[0] > values.size() / sizeof(Vec3) / shape[1]) throw InputError("is cut short");
        const std::size_t bytes = shape[1] * sizeof(Vec3);
        for (std::size_t i = 0; i < shape[0]; ++i)
            std::memcpy(marks.tracks.emplace_back(shape[1]).data(), &values[i * bytes], bytes);
    } catch (const InputError& error) {
        throw InputError(path, error.what());
    }
}

/// Rows that share a path form a track, and the others are spots.
void read_records(const Path& path, Marks& marks) {
    std::map<std::string, std::size_t, std::less<>> track_of;
    const auto add = [&](const Records& records) {
        for (std::size_t i = 0; i < records.size(); ++i) {
            if (records.path(i).empty()) {
                marks.spots.push_back({records.points[i], Vec3(0), Marks::Verdict::kClear});
                continue;
            }
            const auto [entry, is_new] = track_of.try_emplace(std::string(records.path(i)), marks.tracks.size());
            if (is_new) marks.tracks.emplace_back();
            marks.tracks[entry->second].push_back(records.points[i]);
        }
    };
    for_each_block(*text_records(path, RecordKind::kPoint), {},
                   [&](Records&& records) { return [&add, block = std::move(records)] { add(block); }; });
}

}  // namespace

Marks read_marks(std::span<const Path> files, const EngineAxes& axes) {
    Marks marks;
    for (const Path& path : files) {
        const MappedFile file(path);
        const std::size_t first = file.text().find_first_not_of(" \t\r\n\xEF\xBB\xBF");
        if (extension_of(path) == ".npy")
            read_array(path, file, marks);
        else if (first != std::string_view::npos && file.text()[first] == '{')
            read_json(path, file.text().substr(first), marks);
        else
            read_records(path, marks);
    }
    for (std::vector<Vec3>& track : marks.tracks)
        for (Vec3& point : track) point = axes.to_world(point);
    for (Marks::Spot& spot : marks.spots) spot = {axes.to_world(spot.position), axes.turned(spot.normal), spot.verdict};
    return marks;
}

}  // namespace kiln::render
