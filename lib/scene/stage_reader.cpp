#include "scene/stage_reader.h"

#include <charconv>
#include <cmath>

#include <glm/gtc/color_space.hpp>
#include <glm/trigonometric.hpp>

namespace kiln {

std::optional<Color> parse_color(std::string_view text) {
    if (text.size() != 7 || text.front() != '#') return {};
    unsigned bits = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + 1, end, bits, 16).ptr != end) return {};
    return glm::convertSRGBToLinear(Color(bits >> 16, (bits >> 8) & 255, bits & 255) / 255.0F);
}

namespace scene {
namespace {

constexpr Range kIntensity{0, 1e9};

Color read_light_color(const JsonValue& value, const Color& fallback) {
    const std::optional<JsonValue> color = value.find("color");
    return (color ? color->color() : fallback) * static_cast<float>(value.number("intensity", 1, kIntensity));
}

CameraSettings read_camera(const JsonValue& value, int dimensions) {
    value.allow({"name", "eye", "target", "up", "fov", "orthographic", "height"});
    if (dimensions == 2) value.fail("a 2D scene has no camera; set its \"bounds\" instead");
    CameraSettings camera;
    if (const auto name = value.find("name")) camera.name = name->text();
    if (const auto eye = value.find("eye")) camera.eye = eye->vector(3);
    if (const auto target = value.find("target")) camera.target = target->vector(3);
    if (const auto up = value.find("up")) camera.up = up->direction();
    if (camera.eye && camera.eye == camera.target) value.fail("the eye is at the target; move one of them");
    camera.fov = value.number("fov", camera.fov, {0.01, 179});
    if (const auto height = value.find("height")) camera.height = height->number(kPositive);
    camera.orthographic = value.flag("orthographic", camera.height.has_value());
    return camera;
}

Light read_light(const JsonValue& value) {
    const Words common{"type", "color", "intensity"};
    value.allow({"direction", "softness", "position", "radius"}, common);
    Light light;
    light.is_sun = value["type"].choice({"sun", "lamp"}) == 0;
    value.allow(light.is_sun ? Words{"direction", "softness"} : Words{"position", "radius"}, common);
    light.color = read_light_color(value, Color(1));
    light.where = light.is_sun ? value["direction"].direction() : value["position"].vector(3);
    light.softness = light.is_sun ? std::tan(glm::radians(value.number("softness", 5, {0, 45})))
                                  : value.number("radius", 0.1, kNotNegative);
    return light;
}

Stroke read_stroke(const JsonValue& style, std::string_view key) {
    const std::optional<JsonValue> value = style.find(key);
    if (!value) return {};
    value->allow({"width", "color"});
    const std::optional<JsonValue> color = value->find("color");
    return {(*value)["width"].number(kNotNegative), color ? std::optional(color->color()) : std::nullopt};
}

FlatStyle read_style(const JsonValue& value, int dimensions) {
    value.allow({"fill", "feather", "outline", "glow", "contours"});
    if (dimensions == 3) value.fail("only a 2D scene has a style");
    return {value.flag("fill", true), value.number("feather", 0, kNotNegative), read_stroke(value, "outline"),
            read_stroke(value, "glow"), read_stroke(value, "contours")};
}

}  // namespace

Stage read_stage(const JsonValue& root, int dimensions) {
    constexpr std::size_t kMaxLights = 64;
    Stage stage;
    if (const auto camera = root.find("camera")) stage.cameras.push_back(read_camera(*camera, dimensions));
    if (const auto cameras = root.find("cameras"))
        for (const JsonValue& camera : cameras->items()) stage.cameras.push_back(read_camera(camera, dimensions));
    if (const auto lights = root.find("lights")) {
        stage.lights.emplace();
        for (const JsonValue& light : lights->items()) stage.lights->push_back(read_light(light));
        if (stage.lights->size() > kMaxLights) lights->fail("a scene can have 64 lights; remove some");
    }
    if (const auto sky = root.find("sky")) {
        sky->allow({"color", "intensity"});
        stage.sky = read_light_color(*sky, stage.sky);
    }
    if (const auto background = root.find("background")) stage.background = background->color();
    if (const auto style = root.find("style")) stage.style = read_style(*style, dimensions);
    stage.ground = root.flag("ground", false);
    stage.bounce = root.flag("bounce", false);
    return stage;
}

Material read_material(const JsonValue& value) {
    Material material = kDefaultMaterial;
    if (!value.is_object()) {
        material.color = value.color();
        return material;
    }
    value.allow({"color", "roughness", "metallic", "emission"});
    if (const auto color = value.find("color")) material.color = color->color();
    material.roughness = static_cast<float>(value.number("roughness", material.roughness, kShare));
    material.metallic = static_cast<float>(value.number("metallic", 0, kShare));
    material.emission = static_cast<float>(value.number("emission", 0, kIntensity));
    return material;
}

}  // namespace scene
}  // namespace kiln
