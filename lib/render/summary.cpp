#include <nlohmann/json.hpp>

#include "render/job.h"

namespace kiln::render {

std::string to_json(const Summary& summary, const EngineAxes& axes) {
    using Json = nlohmann::ordered_json;
    const auto position = [&](const Vec3& world) {
        const Vec3 point = axes.to_engine(world);
        return Json{point.x, point.y, point.z};
    };
    Json json{{"files", Json::array()}};
    for (const Path& file : summary.files) json["files"].push_back(file.string());
    if (const auto& camera = summary.camera) {
        json["camera"] = {{"eye", position(*camera->eye)},
                          {"target", position(*camera->target)},
                          {"fov", camera->fov},
                          {"orthographic", camera->orthographic}};
        if (camera->height) json["camera"]["height"] = *camera->height * axes.units;
    }
    if (summary.cutaway_height) json["cutaway_height"] = *summary.cutaway_height * axes.units;
    if (const auto& range = summary.depth_range)
        json["depth_range"] = {range->near * axes.units, range->far * axes.units};
    json["warnings"] = summary.warnings;
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kiln::render
