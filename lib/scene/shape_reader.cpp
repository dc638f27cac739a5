#include "scene/shape_reader.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "scene/primitive_reader.h"
#include "scene/shapes.h"
#include "scene/stage_reader.h"

namespace kiln::scene {
namespace {

constexpr int kMaxDepth = 128;
/// Definitions and repeats multiply, so a few lines can ask for more shapes than could ever be evaluated.
constexpr double kMaxCost = 2e7;
constexpr double kMaxCoordinate = 1e15;

const Words kCommonKeys{"type", "material", "offset", "shell", "scale", "turn", "move"};

Blend read_blend(const JsonValue& value) {
    const std::optional<JsonValue> curve = value.find("curve");
    const double width = value.number("smooth", 0, kNotNegative);
    return {width < kPositive.least ? 0 : width,
            curve ? static_cast<BlendCurve>(curve->choice({"quadratic", "cubic"})) : BlendCurve::kQuadratic};
}

Placement read_placement(const JsonValue& value, int dimensions) {
    Placement placement;
    if (const auto scale = value.find("scale")) {
        placement.scale = scale->vector_or_number(dimensions);
        if (dimensions == 2) placement.scale.z = placement.scale.x;
        if (min_component(glm::abs(placement.scale)) < kPositive.least)
            scale->fail("a scale cannot be zero; try 0.001");
    }
    if (const auto turn = value.find("turn"))
        placement.turn = dimensions == 2 ? Vec3(0, 0, turn->number()) : turn->vector(3);
    if (const auto move = value.find("move")) placement.move = move->vector(dimensions);
    return placement;
}

void check_limits(const JsonValue& value, const Extent& extent) {
    if (extent.cost > kMaxCost)
        value.fail(fmt::format("expands to more than {:.0f} shapes; nest fewer repeats and uses", kMaxCost));
    if (!extent.frame.empty() && max_component(glm::max(-extent.frame.min, extent.frame.max)) > kMaxCoordinate)
        value.fail(fmt::format("reaches beyond {:g}; scale it down", kMaxCoordinate));
    if (extent.slope < kPositive.least) value.fail("is scaled too unevenly; bring the scales closer together");
}

class ShapeReader {
public:
    ShapeReader(const JsonValue& root, Assets& assets) : assets_(assets), definitions_(root.find("definitions")) {
        if (const auto materials = root.find("materials"))
            for (const std::string_view name : materials->keys()) materials_[name] = read_material((*materials)[name]);
        // Unused definitions are read too, so that their mistakes show.
        if (definitions_)
            for (const std::string_view name : definitions_->keys()) define(name, *definitions_);
    }

    TypedShape read(const JsonValue& value) {
        if (++depth_ > kMaxDepth) fail_too_deep(value);
        deepest_ = std::max(deepest_, depth_);
        TypedShape result = read_type(value);
        Shape& shape = result.shape;
        if (const auto amount = value.find("offset")) shape = offset(shape, amount->number());
        if (const auto thickness = value.find("shell")) shape = shell(shape, thickness->number(kNotNegative));
        shape = place(shape, read_placement(value, result.dimensions));
        if (const auto material = value.find("material")) shape = paint(shape, material_of(*material));
        check_limits(value, shape->extent());
        --depth_;
        return result;
    }

private:
    struct Operation {
        std::string_view name;
        Words keys;
        TypedShape (ShapeReader::*read)(const JsonValue& value);
    };

    struct Definition {
        TypedShape shape;  ///< Null while it is being read.
        int depth = 0;
    };

    static std::span<const Operation> operations() {
        static const std::vector<Operation> table{
            {"union", {"shapes", "smooth", "curve"}, &ShapeReader::read_union},
            {"intersection", {"shapes", "smooth", "curve"}, &ShapeReader::read_intersection},
            {"subtraction", {"shapes", "smooth", "curve"}, &ShapeReader::read_subtraction},
            {"morph", {"shapes", "amount"}, &ShapeReader::read_morph},
            {"extrude", {"shape", "depth", "edge_radius"}, &ShapeReader::read_extrude},
            {"revolve", {"shape"}, &ShapeReader::read_revolve},
            {"repeat", {"shape", "spacing", "count"}, &ShapeReader::read_repeat},
            {"mirror", {"shape", "axes", "smooth", "curve"}, &ShapeReader::read_mirror},
            {"noise", {"shape", "amplitude", "wavelength", "octaves", "gain", "seed"}, &ShapeReader::read_noise},
            {"use", {"name"}, &ShapeReader::read_use},
            {"mesh", {"file", "resolution", "sign", "include", "exclude", "tags", "flip"}, &ShapeReader::read_mesh},
            {"volume", {"file"}, &ShapeReader::read_volume},
            {"mask", {"file", "width", "invert"}, &ShapeReader::read_mask},
        };
        return table;
    }

    [[noreturn]] static void fail_too_deep(const JsonValue& value) {
        value.fail(fmt::format("shapes are nested more than {} deep; list them in one union instead", kMaxDepth));
    }

    TypedShape read_type(const JsonValue& value) {
        const std::optional<JsonValue> type = value.find("type");
        const std::string_view name = type ? std::string_view(type->text()) : "";
        for (const PrimitiveType& primitive : primitive_types())
            if (primitive.name == name) {
                value.allow(primitive.keys, kCommonKeys);
                return {primitive.read(value), primitive.dimensions};
            }
        for (const Operation& operation : operations())
            if (operation.name == name) {
                value.allow(operation.keys, kCommonKeys);
                return (this->*operation.read)(value);
            }
        Words names;
        Words keys;
        const auto list = [&](const auto& table) {
            for (const auto& entry : table) {
                names.push_back(entry.name);
                keys.insert(keys.end(), entry.keys.begin(), entry.keys.end());
            }
        };
        list(primitive_types());
        list(operations());
        // "type" itself may be what is misspelt.
        if (!type) value.allow(kCommonKeys, keys);
        value["type"].fail_unknown("type", name, names);
    }

    Material material_of(const JsonValue& value) const {
        if (!value.is_text() || value.text().starts_with('#')) return read_material(value);
        if (const auto found = materials_.find(value.text()); found != materials_.end()) return found->second;
        Words names;
        for (const auto& [name, material] : materials_) names.push_back(name);
        value.fail_unknown("material", value.text(), names);
    }

    /// The "shapes" of an operation, and their dimensions.
    std::pair<std::vector<Shape>, int> read_list(const JsonValue& value, std::size_t at_least) {
        const JsonValue list = value["shapes"];
        std::vector<Shape> shapes;
        int dimensions = 0;
        for (const JsonValue& item : list.items(at_least)) {
            const TypedShape next = read(item);
            if (dimensions != 0 && next.dimensions != dimensions)
                item.fail(fmt::format("is {}D among {}D shapes; \"extrude\" or \"revolve\" the 2D ones",
                                      next.dimensions, dimensions));
            dimensions = next.dimensions;
            shapes.push_back(next.shape);
        }
        return {std::move(shapes), dimensions};
    }

    TypedShape read_union(const JsonValue& value) {
        auto [shapes, dimensions] = read_list(value, 1);
        return {unite(std::move(shapes), read_blend(value)), dimensions};
    }

    TypedShape read_intersection(const JsonValue& value) {
        auto [shapes, dimensions] = read_list(value, 1);
        return {intersect(std::move(shapes), read_blend(value)), dimensions};
    }

    TypedShape read_subtraction(const JsonValue& value) {
        const auto [shapes, dimensions] = read_list(value, 2);
        const Blend blend = read_blend(value);
        return {intersect({shapes.front(), complement(unite({shapes.begin() + 1, shapes.end()}, blend))}, blend),
                dimensions};
    }

    TypedShape read_morph(const JsonValue& value) {
        const auto [shapes, dimensions] = read_list(value, 2);
        if (shapes.size() > 2) value["shapes"].fail("a morph has two shapes; nest morphs for more");
        return {morph(shapes[0], shapes[1], value["amount"].number(kShare)), dimensions};
    }

    Shape read_profile(const JsonValue& value) {
        const JsonValue profile = value["shape"];
        const TypedShape result = read(profile);
        if (result.dimensions != 2) profile.fail("needs a 2D shape, such as a circle or a polygon");
        return result.shape;
    }

    TypedShape read_extrude(const JsonValue& value) {
        const double depth = value["depth"].number(kNotNegative);
        return {extrude(read_profile(value), depth, read_rounding(value, "edge_radius", depth / 2))};
    }

    TypedShape read_revolve(const JsonValue& value) { return {revolve(read_profile(value))}; }

    TypedShape read_repeat(const JsonValue& value) {
        constexpr double kMaxCandidates = 4096;
        const auto [shape, dimensions] = read(value["shape"]);
        const Vec3 spacing = value["spacing"].vector_or_number(dimensions, kNotNegative);
        const std::optional<JsonValue> counts = value.find("count");
        const Vec3 count = counts ? glm::round(counts->vector_or_number(dimensions, kNotNegative)) : Vec3(0);
        for (int axis = 0; axis < dimensions; ++axis)
            if (spacing[axis] > 0 && std::isinf(shape->extent().reach.size()[axis]))
                value["spacing"].fail(fmt::format("the shape is endless along {}; give that axis 0", "xyz"[axis]));
        Shape repeated = repeat(shape, spacing, count);
        if (repeated->extent().cost > kMaxCandidates * shape->extent().cost)
            value["spacing"].fail("thousands of copies overlap everywhere; space them further apart");
        return {std::move(repeated), dimensions};
    }

    TypedShape read_mirror(const JsonValue& value) {
        auto [shape, dimensions] = read(value["shape"]);
        const JsonValue axes = value["axes"];
        const std::vector<JsonValue> items = axes.items(1);
        if (std::ssize(items) > dimensions) axes.fail("names an axis twice");
        for (const JsonValue& axis : items) {
            Placement reflection;
            reflection.scale[static_cast<int>(axis.choice(dimensions == 2 ? Words{"x", "y"} : Words{"x", "y", "z"}))] =
                -1;
            shape = unite({shape, place(shape, reflection)}, read_blend(value));
        }
        return {shape, dimensions};
    }

    TypedShape read_noise(const JsonValue& value) {
        const auto [shape, dimensions] = read(value["shape"]);
        Noise noise{value["amplitude"].number(kNotNegative), value["wavelength"].number(kPositive)};
        noise.gain = value.number("gain", noise.gain, kShare);
        if (const auto octaves = value.find("octaves"))
            noise.octaves = static_cast<int>(octaves->whole_number({1, 12}));
        if (const auto seed = value.find("seed"))
            noise.seed = static_cast<std::uint32_t>(seed->whole_number({0, 0xFFFFFFFF}));
        return {roughen(shape, noise), dimensions};
    }

    TypedShape read_use(const JsonValue& value) {
        const JsonValue name = value["name"];
        if (!definitions_ || !definitions_->find(name.text()))
            name.fail_unknown("definition", name.text(), definitions_ ? definitions_->keys() : Words());
        return define(name.text(), name);
    }

    TypedShape define(std::string_view name, const JsonValue& user) {
        const auto [entry, is_new] = defined_.try_emplace(name);
        Definition& definition = entry->second;
        if (is_new) {
            const int deepest_before = std::exchange(deepest_, depth_);
            definition.shape = read((*definitions_)[name]);
            definition.depth = std::exchange(deepest_, deepest_before) - depth_;
        }
        if (!definition.shape.shape) user.fail(fmt::format("\"{}\" contains itself; break the cycle", name));
        deepest_ = std::max(deepest_, depth_ + definition.depth);
        if (deepest_ > kMaxDepth) fail_too_deep(user);
        return definition.shape;
    }

    TypedShape read_mesh(const JsonValue& value) { return {assets_.mesh(value)}; }
    TypedShape read_volume(const JsonValue& value) { return {assets_.volume(value)}; }
    TypedShape read_mask(const JsonValue& value) { return {assets_.mask(value), 2}; }

    Assets& assets_;
    std::optional<JsonValue> definitions_;
    std::map<std::string_view, Material> materials_;
    std::map<std::string_view, Definition> defined_;
    int depth_ = 0;
    int deepest_ = 0;
};

}  // namespace

TypedShape read_scene_shape(const JsonValue& root, Assets& assets) {
    return ShapeReader(root, assets).read(root["shape"]);
}

}  // namespace kiln::scene
