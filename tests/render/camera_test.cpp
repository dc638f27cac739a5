#include "render/camera.h"

#include <random>

#include "render/color.h"
#include "support/catch.h"

using namespace kiln;
using namespace kiln::render;

TEST_CASE("a framed camera holds every point, tightly, and its rays lead back to them") {
    std::mt19937 random(GENERATE(range(0, 20)));
    std::uniform_real_distribution<double> number(-1, 1);
    const Vec3 stretch = glm::exp(2.0 * Vec3{number(random), number(random), number(random)});
    std::vector<Vec3> points(50);
    for (Vec3& point : points) point = 1e3 + stretch * Vec3{number(random), number(random), number(random)};
    CameraSettings settings;
    settings.orthographic = GENERATE(false, true);
    const bool all_round = GENERATE(false, true);
    settings = framed(settings, points, {180 * number(random), 90 * number(random)}, 2, all_round);

    Box seen;
    for (int degrees = 0; degrees < (all_round ? 360 : 1); degrees += 7) {
        const Camera camera(turned(settings, degrees), 200, 100);
        for (const Vec3& point : points) seen.add(camera.project(point));
        const Vec3 place = camera.project(points[0]);
        const Ray ray = camera.ray(place.x, place.y);
        REQUIRE(glm::distance(ray.origin + place.z * ray.direction, points[0]) < 1e-9);
    }
    CHECK(Box{Vec3(0), {200, 100, kInfinity}}.contains(seen.min));
    CHECK(Box{Vec3(0), {200, 100, kInfinity}}.contains(seen.max));
    if (settings.orthographic && !all_round) CHECK(std::max(seen.size().x / 2, seen.size().y) == Approx(90));
}

TEST_CASE("every byte survives a trip through linear light") {
    const PixelCodec codec(GENERATE(false, true));
    Image8 image(256, 1, 3);
    for (std::size_t i = 0; i < image.values.size(); ++i) image.values[i] = i / 3;
    Image8 again(256, 1, 3);
    for (int x = 0; x < 256; ++x) codec.store(codec.load(image, x, 0), again, x, 0);
    CHECK(again.values == image.values);
    CHECK(PixelCodec(true).load(image, 188, 0).g == Approx(0.5029).margin(1e-3));
}

TEST_CASE("tone mapping keeps dim colours, keeps order, and never clips") {
    CHECK(tone_mapped({0.5F, 0.2F, 0}) == Color(0.5F, 0.2F, 0));
    float before = 0;
    for (int step = -16; step < 24; ++step) {
        const float red = tone_mapped(Color(1, 0.3F, 0) * std::exp2(static_cast<float>(step) / 4)).r;
        CHECK((before < red && red < 1));
        before = red;
    }
}
