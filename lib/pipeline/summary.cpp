#include "pipeline/summary.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "formats/layout.h"
#include "formats/names.h"

namespace kiln {
namespace {

using Json = nlohmann::ordered_json;

template <class Vector>
Json triple(const Vector& v) {
    return Json::array({v.x, v.y, v.z});
}

std::string counted(std::size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string findings_text(Findings found) {
    std::string text = fmt::format("  parts      {}, of which {} open\n", found["parts"], found["open_parts"]);
    if (found["rooms"] > 0)
        text += fmt::format("  rooms      {} baked as air; if a solid is inside out, use --flip\n",
                            counted(found["rooms"], "inward-facing shell"));
    std::vector<std::string> deeds;
    for (const auto& [name, deed] :
         {std::pair("flipped_faces", "turned over"), std::pair("duplicate_faces", "dropped as doubles"),
          std::pair("buried_faces", "buried in solids"),
          std::pair("thickened_faces", "thickened as sheets or thin walls")})
        if (found[name] > 0) deeds.push_back(fmt::format("{} {}", found[name], deed));
    return deeds.empty() ? text : text + fmt::format("  faces      {}\n", fmt::join(deeds, ", "));
}

}  // namespace

std::string summary_text(const BakeSummary& summary) {
    const Layout layout(summary.manifest);
    const Grid& grid = layout.grid();
    const Index3 size = grid.samples.size();
    const Vec3 extent = summary.manifest.geometry.size();
    std::string text = fmt::format("{} {}\n", summary.dry_run ? "Would bake" : "Baked", summary.output.string());
    if (summary.triangles > 0)
        text += fmt::format("  mesh       {}, {:.4g} x {:.4g} x {:.4g}\n", counted(summary.triangles, "triangle"),
                            extent.x, extent.y, extent.z);
    if (!summary.manifest.findings.empty()) text += findings_text(summary.manifest.findings);
    text += fmt::format("  grid       {} x {} x {} samples, voxel size {:.6g}, {}\n", size.x, size.y, size.z,
                        grid.voxel_size, grid.band > 0 ? fmt::format("band {}", grid.band) : "dense");
    if (summary.dry_run)
        return text + fmt::format("  cost       {}, about {} of disk and {} of memory\n",
                                  counted(layout.size(), "chunk"), size_text(summary.estimate.disk),
                                  size_text(summary.estimate.memory));
    return text + fmt::format("  chunks     {} baked{}, {} reused, {}\n", summary.tally.baked,
                              summary.device == Device::kCuda ? " on the GPU" : "", summary.tally.reused,
                              size_text(static_cast<double>(summary.tally.bytes)));
}

std::string summary_json(const BakeSummary& summary) {
    const Layout layout(summary.manifest);
    const Grid& grid = layout.grid();
    const Box& geometry = summary.manifest.geometry;
    Json json;
    json["output"] = summary.output.string();
    json["dry_run"] = summary.dry_run;
    json["mesh"] = {{"triangles", summary.triangles}, {"min", triple(geometry.min)}, {"max", triple(geometry.max)}};
    if (!summary.manifest.findings.empty()) json["found"] = summary.manifest.findings;
    json["grid"] = {{"voxel_size", grid.voxel_size},
                    {"origin", triple(grid.origin() + summary.offset)},
                    {"dimensions", triple(grid.samples.size())},
                    {"chunk_size", grid.chunk_size},
                    {"band", grid.band}};
    json["chunks"] = {{"total", layout.size()}, {"baked", summary.tally.baked}, {"reused", summary.tally.reused}};
    json["bytes"] = summary.tally.bytes;
    json["estimate"] = {{"disk_bytes", std::round(summary.estimate.disk)},
                        {"memory_bytes", std::round(summary.estimate.memory)}};
    json["device"] = spelled(summary.device);
    json["warnings"] = summary.warnings;
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kiln
