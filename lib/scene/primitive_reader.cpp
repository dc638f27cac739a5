#include "scene/primitive_reader.h"

#include "scene/shapes.h"

namespace kiln::scene {
namespace {

double length_at(const JsonValue& value, std::string_view key) { return value[key].number(kNotNegative); }

Shape read_sphere(const JsonValue& value) { return sphere(length_at(value, "radius")); }

Shape read_box(const JsonValue& value) {
    const Vec3 size = value["size"].vector_or_number(3, kNotNegative);
    return box(size, read_rounding(value, "radius", min_component(size) / 2));
}

Shape read_rectangle(const JsonValue& value) {
    const Vec2 size = value["size"].vector_or_number(2, kNotNegative);
    return rectangle(size, read_rounding(value, "radius", std::min(size.x, size.y) / 2));
}

Shape read_plane(const JsonValue& value) {
    const std::optional<JsonValue> normal = value.find("normal");
    return plane(normal ? normal->direction() : Vec3(0, 1, 0));
}

Shape read_capsule(const JsonValue& value) {
    return capsule(value["from"].vector(3), value["to"].vector(3), length_at(value, "radius"));
}

Shape read_segment(const JsonValue& value) {
    return capsule(value["from"].vector(2), value["to"].vector(2), value.number("radius", 0, kNotNegative));
}

Shape read_cylinder(const JsonValue& value) {
    const double radius = length_at(value, "radius");
    const double height = length_at(value, "height");
    return cylinder(radius, height, read_rounding(value, "edge_radius", std::min(radius, height / 2)));
}

Shape read_cone(const JsonValue& value) {
    return cone(length_at(value, "radius"), value.number("top_radius", 0, kNotNegative), length_at(value, "height"));
}

Shape read_torus(const JsonValue& value) { return torus(length_at(value, "radius"), length_at(value, "tube_radius")); }

Shape read_polygon(const JsonValue& value) {
    const JsonValue points = value["points"];
    std::vector<Vec2> corners;
    for (const JsonValue& point : points.items(3)) corners.emplace_back(point.vector(2));
    return polygon(std::move(corners));
}

}  // namespace

double read_rounding(const JsonValue& value, std::string_view key, double most) {
    return std::min(value.number(key, 0, kNotNegative), most);
}

std::span<const PrimitiveType> primitive_types() {
    static const std::vector<PrimitiveType> types{
        {"sphere", 3, {"radius"}, read_sphere},
        {"box", 3, {"size", "radius"}, read_box},
        {"rounded_box", 3, {"size", "radius"}, read_box},
        {"plane", 3, {"normal"}, read_plane},
        {"capsule", 3, {"from", "to", "radius"}, read_capsule},
        {"cylinder", 3, {"radius", "height", "edge_radius"}, read_cylinder},
        {"cone", 3, {"radius", "height", "top_radius"}, read_cone},
        {"torus", 3, {"radius", "tube_radius"}, read_torus},
        {"circle", 2, {"radius"}, read_sphere},
        {"rectangle", 2, {"size", "radius"}, read_rectangle},
        {"rounded_rectangle", 2, {"size", "radius"}, read_rectangle},
        {"segment", 2, {"from", "to", "radius"}, read_segment},
        {"polygon", 2, {"points"}, read_polygon},
    };
    return types;
}

}  // namespace kiln::scene
