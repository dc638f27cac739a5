#include "scene/scene_file.h"

#include <fmt/core.h>

#include "formats/png.h"
#include "scene/open_field.h"
#include "support/catch.h"
#include "support/scratch.h"

using namespace kiln;

namespace {

std::unique_ptr<Scene> scene_of(const std::string& text, double time = 0) { return SceneFile("s.json", text).at(time); }

std::string with_shape(const std::string& shape) { return R"({"duration": 4, "shape": )" + shape + "}"; }

double distance_in(const std::string& shape, const Vec3& point, double time = 0) {
    return scene_of(with_shape(shape), time)->sample_at(point).distance;
}

std::string nested(int depth, const std::string& inner) {
    std::string text;
    for (int i = 0; i < depth; ++i) text += R"({"type": "union", "shapes": [)";
    text += inner;
    for (int i = 0; i < depth; ++i) text += "]}";
    return text;
}

const std::string kBall = R"({"type": "sphere", "radius": 1})";

}  // namespace

TEST_CASE("a shape is offset, hollowed, scaled, turned and moved in that order") {
    const std::string shape = R"({"move": [10, 0], "turn": 90, "scale": 2, "shell": 0.5, "offset": 1,
                                  "type": "rectangle", "size": [4, 2]})";
    CHECK(distance_in(shape, {10, 6, 99}) == -0.5);
    CHECK(distance_in(shape, {10, 0, 0}) == 3.5);
    CHECK(distance_in(
              R"({"type": "mirror", "axes": ["x", "z"], "shape": {"type": "sphere", "radius": 1, "move": [3, 1, 2]}})",
              {-3, 1, -2}) == -1);
    CHECK(distance_in(R"({"type": "subtraction", "shapes": [{"type": "box", "size": 8}, )" + kBall + "]}", {0, 0, 0}) ==
          1);
}

TEST_CASE("numbers change with time") {
    const auto radius = [](const std::string& number, double time) {
        return -distance_in(R"({"type": "sphere", "radius": )" + number + "}", Vec3(0), time);
    };
    CHECK(radius(R"({"from": 1, "to": 5})", 1) == 2);
    CHECK(radius(R"({"from": 1, "to": 5})", 9) == 5);
    CHECK(radius(R"({"from": 1, "to": 5, "period": 2})", 3) == 5);
    CHECK(radius(R"({"from": 1, "to": 5, "period": 2})", 3.5) == 3);
    const std::string keys = R"({"keys": [[1, 2], [2, 4], [4, 0]]})";
    CHECK(radius(keys, 0) == 2);
    CHECK(radius(keys, 1.25) == 2.5);
    CHECK(radius(keys, 3.5) == 1);
    CHECK(distance_in(R"({"type": "circle", "radius": 1, "move": {"from": [0, 0], "to": [8, 4]}})", {2, 1, 0}, 1) ==
          -1);
}

TEST_CASE("a mistake names its place and the way out") {
    const auto [shape, message] = GENERATE(table<std::string, std::string>({
        {nested(1, R"({"type": "sphere", "raduis": 1})"),
         R"($.shape.shapes[0].raduis: unknown key "raduis"; did you mean "radius"?)"},
        {R"({"type": "Sphere"})", R"($.shape.type: unknown type "Sphere"; did you mean "sphere"?)"},
        {R"({"tpye": "sphere", "radius": 1})", R"(did you mean "type"?)"},
        {R"({"type": "sphere", "radius": 1, "position": [0, 0, 0]})", R"(did you mean "move"?)"},
        {R"({"type": "sphere", "radius": 1, "move": [1, 0, 0], "move": [0, 1, 0]})", R"("move" stands twice)"},
        {R"({"type": "sphere"})", R"($.shape: needs the key "radius")"},
        {R"({"type": "sphere", "radius": -1})", "$.shape.radius: needs a number from 0"},
        {R"({"type": "sphere", "radius": 1, "move": [1, 2]})", "needs a list of 3 numbers, not a list of 2"},
        {R"({"type": "sphere", "radius": 1, "scale": 0})", "a scale cannot be zero"},
        {R"({"type": "sphere", "radius": 1, "material": "gold"})", R"(unknown material "gold")"},
        {nested(1, kBall + R"(, {"type": "circle", "radius": 1})"), "$.shape.shapes[1]: is 2D among 3D shapes"},
        {R"({"type": "repeat", "spacing": 1, "shape": {"type": "plane"}})", "endless along x"},
        {R"({"type": "repeat", "spacing": 1e-9, "shape": )" + kBall + "}", "thousands of copies overlap"},
        {R"({"type": "volume", "file": "absent.vdb"})", "$.shape.file: absent.vdb"},
        {nested(100000, kBall), "nested more than 128 deep"},
        {nested(100, R"({"type": "sphere"})"), " ... "},
        {"[1,\n2,,]", "line 2"},
    }));
    CHECK_THROWS_WITH(scene_of(with_shape(shape)), ContainsSubstring(message));
}

TEST_CASE("definitions that loop, pile up or explode are refused") {
    const auto chain = [](int length, int copies, const std::string& first) {
        std::string text = R"({"shape": {"type": "use", "name": "d0"}, "definitions": {"d0": )" + first;
        for (int i = 1; i < length; ++i) {
            const std::string use = fmt::format(R"({{"type": "use", "name": "d{}"}})", i - 1);
            text += fmt::format(R"(, "d{}": {})", i, nested(1, copies == 1 ? use : fmt::format("{0},{0}", use)));
        }
        return text + "}}";
    };
    CHECK(scene_of(chain(10, 2, kBall))->sample_at(Vec3(0)).distance == -1);
    CHECK_THROWS_WITH(scene_of(chain(3, 1, R"({"type": "use", "name": "d2"})")), ContainsSubstring("contains itself"));
    CHECK_THROWS_WITH(scene_of(chain(99, 1, kBall)), ContainsSubstring("nested more than"));
    CHECK_THROWS_WITH(scene_of(chain(40, 2, kBall)), ContainsSubstring("expands to more than"));
}

TEST_CASE("pictures survive a round trip, and every cut file is refused") {
    const test::Scratch scratch;
    Image16 picture(301, 700, GENERATE(1, 2, 3, 4));
    for (std::size_t i = 0; i < picture.values.size(); ++i) picture.values[i] = i * i / 7;
    write_png(scratch / "p.png", picture);
    CHECK(read_png(scratch / "p.png").values == picture.values);

    const std::vector<std::byte> small = encode_png(Image8(4, 4, picture.channels));
    for (std::size_t size = 0; size < small.size(); size += 5) {
        replace_file(scratch / "cut.png", std::span(small).first(size));
        CHECK_THROWS_AS(read_png(scratch / "cut.png"), InputError);
    }
}

TEST_CASE("a mask is what is opaque, or else what is bright") {
    const test::Scratch scratch;
    Image8 picture(8, 8, 4);
    const bool opaque = GENERATE(false, true);
    for (int i = 0; i < 64; ++i) {
        const bool top_half = i < 32;
        picture.values[4 * i + 2] = top_half == opaque ? 255 : 0;
        picture.values[4 * i + 3] = top_half || opaque ? 255 : 0;
    }
    write_png(scratch / "m.png", picture);
    CHECK(open_field(scratch / "m.png")->sample_at({0, 2, 0}).distance == -2);
    const Path scene =
        scratch.write("s.json", with_shape(R"({"type": "mask", "file": "m.png", "width": 4, "invert": true})"));
    CHECK(open_field(scene)->sample_at({0, 1, 0}).distance == 1);
}
