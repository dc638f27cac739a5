#include "render/director.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/error.h"
#include "render/lighting.h"
#include "render/survey.h"

namespace kiln::render {
namespace {

CameraSettings named_camera(const Stage& stage, const std::string& name) {
    if (name.empty()) return stage.cameras.empty() ? CameraSettings() : stage.cameras.front();
    std::vector<std::string> names;
    for (const CameraSettings& camera : stage.cameras) {
        if (camera.name == name) return camera;
        if (!camera.name.empty()) names.push_back(camera.name);
    }
    throw UsageError(fmt::format(
        "there is no camera \"{}\"; {}", name,
        names.empty() ? "name one in a scene, or use --eye" : fmt::format("the scene has {}", fmt::join(names, ", "))));
}

}  // namespace

Stage staged(Stage stage, const StageOptions& options) {
    stage.ground = options.ground.value_or(stage.ground);
    stage.bounce = options.bounce.value_or(stage.bounce);
    if (options.background) stage.background = options.background;
    if (options.sun) stage.lights = {sun_towards(*options.sun)};
    FlatStyle& style = stage.style;
    style.fill = options.fill.value_or(style.fill);
    style.feather = options.feather.value_or(style.feather);
    style.outline.width = options.outline.value_or(style.outline.width);
    style.glow.width = options.glow.value_or(style.glow.width);
    style.contours.width = options.contours.value_or(style.contours.width);
    return stage;
}

CameraSettings Director::asked_camera(const Stage& stage) const {
    CameraSettings camera = named_camera(stage, options_.camera);
    if (options_.eye || options_.orbit) camera.eye = options_.eye;
    if (options_.target) camera.target = options_.target;
    if (options_.up) camera.up = options_.up;
    if (options_.height) camera.height = options_.height;
    camera.fov = options_.fov.value_or(camera.fov);
    camera.orthographic = options_.orthographic.value_or(camera.orthographic || options_.height);
    return camera;
}

void Director::consider(const Field& field, const Stage& stage) {
    const bool first = bounds_.empty();
    const Box bounds = field.surface_bounds();
    bounds_.add(bounds);
    if (stage.ground) lowest_ = std::min(lowest_, lowest_height(field));
    const bool has_eye = asked_camera(stage).eye.has_value();
    const bool cut = options_.cutaway == Cutaway::kOn;
    if (has_eye && !(cut && first)) {
        outline_.insert(outline_.end(), {bounds.min, bounds.max});
        return;
    }
    const Survey survey(field, bounds);
    if (first && !clip_ && options_.cutaway != Cutaway::kOff) cutaway_height_ = survey.cutaway_height(cut);
    if (cutaway_height_) clip_ = Clip{{0, 1, 0}, *cutaway_height_};
    const std::vector<Vec3> outline = survey.outline(clip_);
    outline_.insert(outline_.end(), outline.begin(), outline.end());
}

Orbit Director::default_orbit() const {
    // The flatter a thing is, the more there is to see from above; and its long side should run across the picture.
    const Vec3 size = bounds_.size();
    const double tallness = size.y / std::max(std::sqrt(size.x * size.z), 1e-300);
    const double elevation = cutaway_height_ ? 50 : std::lerp(38.0, 18.0, glm::smoothstep(0.3, 1.0, tallness));
    return {size.z > 1.25 * size.x ? 58.0 : 32.0, elevation};
}

CameraSettings Director::camera(const Stage& stage) const {
    return framed(asked_camera(stage), outline_, options_.orbit.value_or(default_orbit()), aspect_, turns_);
}

}  // namespace kiln::render
