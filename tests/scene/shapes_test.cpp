#include "scene/shapes.h"

#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "core/simd.h"
#include "formats/volume_source.h"
#include "scene/scene.h"
#include "scene/shape_source.h"
#include "scene/volume_shape.h"
#include "support/catch.h"

using namespace kiln;
using namespace kiln::scene;

namespace {

struct Dice {
    std::mt19937 engine;

    double number(double low, double high) { return std::uniform_real_distribution(low, high)(engine); }
    Vec3 vector(double low, double high) { return {number(low, high), number(low, high), number(low, high)}; }
    int below(int count) { return static_cast<int>(engine() % count); }

    std::vector<Vec3> points(int count, double reach) {
        std::vector<Vec3> result(count);
        for (Vec3& point : result) point = vector(-reach, reach);
        return result;
    }

    Shape primitive() {
        const double a = number(0.2, 1);
        const double b = number(0.2, 1);
        const std::array shapes{sphere(a),
                                box(vector(0.4, 2), 0.1),
                                capsule(vector(-1, 1), vector(-1, 1), a),
                                cylinder(a, b, 0.05),
                                cone(a, b / 2, 1),
                                torus(a, b / 3),
                                extrude(polygon({{0, 0}, {a, 0}, {0.1, 0.1}, {0, b}}), b, 0),
                                revolve(place(rectangle({a, b}, 0.05), {.move = {1, 0, 0}}))};
        return shapes[below(shapes.size())];
    }

    /// Any tree of operations.
    Shape shape(int depth) {
        if (depth == 0) return place(primitive(), {.move = vector(-2, 2)});
        const Blend blend{below(2) * number(0.1, 1), static_cast<BlendCurve>(below(2))};
        const Shape first = shape(depth - 1);
        switch (below(10)) {
            case 0:
                return intersect({first, offset(shape(depth - 1), 1)}, blend);
            case 1:
                return intersect({first, complement(shape(depth - 1))}, blend);
            case 2:
                return morph(first, shape(depth - 1), number(0, 1));
            case 3:
                return shell(first, 0.1);
            case 4:
                return place(first, {vector(0.3, 2), vector(-180, 180), vector(-1, 1)});
            case 5:
                return repeat(first, vector(2, 5), {3, 1, 2});
            case 6:
                return roughen(first, {.amplitude = 0.3, .seed = static_cast<std::uint32_t>(below(99))});
            default: {
                std::vector<Shape> shapes{first};
                for (int more = depth == 1 ? below(40) : 2; more >= 0; --more) shapes.push_back(shape(depth - 1));
                return unite(shapes, blend);
            }
        }
    }
};

std::vector<float> values(const Shape& shape, std::span<const Vec3> points, int dimensions = 3) {
    std::vector<Sample> samples(points.size());
    Scene(shape, dimensions).sample(points, samples);
    std::vector<float> distances(points.size());
    std::ranges::transform(samples, distances.begin(), &Sample::distance);
    return distances;
}

double value(const Shape& shape, const Vec3& point) { return Scene(shape, 3).sample_at(point).distance; }

double worst_error(const Shape& shape, std::span<const Vec3> points, const std::function<double(const Vec3&)>& truth) {
    const std::vector<float> found = values(shape, points);
    double worst = 0;
    for (std::size_t i = 0; i < points.size(); ++i) worst = std::max(worst, std::abs(found[i] - truth(points[i])));
    return worst;
}

/// The signed distance to a convex outline, counter-clockwise, by walking along it.
double to_outline(const std::vector<Vec2>& corners, const Vec2& point) {
    constexpr int kSteps = 2000;
    double nearest = kInfinity;
    bool inside = true;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec2 from = corners[i];
        const Vec2 along = corners[(i + 1) % corners.size()] - from;
        inside &= along.x * (point.y - from.y) > along.y * (point.x - from.x);
        for (int step = 0; step < kSteps; ++step)
            nearest = std::min(nearest, glm::distance(point, from + along * (1.0 * step / kSteps)));
    }
    return inside ? -nearest : nearest;
}

Shape baked(const Shape& shape, double voxel_size, std::int64_t half_side) {
    const Grid grid{voxel_size, {Index3(-half_side), Index3(half_side + 1)}, 16};
    return volume(volume_of(make_shape_source(shape, grid), {.grid = grid, .geometry = shape->extent().frame}));
}

}  // namespace

TEST_CASE("primitives give the distance to their outlines") {
    const std::vector<Vec3> points = Dice().points(60, 2);
    const auto turned = [](const std::vector<Vec2>& corners) {
        return [=](const Vec3& p) { return to_outline(corners, {std::hypot(p.x, p.z), p.y}); };
    };
    CHECK(worst_error(cone(1.5, 0.5, 2), points, turned({{-1.5, -1}, {1.5, -1}, {0.5, 1}, {-0.5, 1}})) < 1e-3);
    CHECK(worst_error(cone(1.5, 0, 3), points, turned({{-1.5, -1.5}, {1.5, -1.5}, {0, 1.5}})) < 1e-3);
    CHECK(worst_error(cylinder(1.5, 2, 0), points, turned({{-1.5, -1}, {1.5, -1}, {1.5, 1}, {-1.5, 1}})) < 1e-3);
    const std::vector<Vec2> triangle{{0.2, -1}, {2, 0}, {0.5, 1.5}};
    CHECK(worst_error(revolve(polygon(triangle)), points, turned(triangle)) < 1e-3);
    const auto same_as = [](const Shape& other) { return [=](const Vec3& p) { return value(other, p); }; };
    CHECK(worst_error(torus(1, 0.5), points, same_as(revolve(place(sphere(0.5), {.move = {1, 0, 0}})))) < 1e-6);
    CHECK(worst_error(box({3, 2, 1}, 0.25), points, same_as(extrude(rectangle({3, 2}, 0.25), 1, 0.25))) < 1e-6);
    CHECK(value(box({2, 4, 6}, 0), {4, 6, 0}) == 5);
    CHECK(value(box({2, 4, 6}, 0), {0.5, 0, 0}) == -0.5);
    CHECK(value(capsule({0, 0, 0}, {0, 2, 0}, 1), {0, 5, 4}) == 4);
    CHECK(value(capsule({1, 1, 1}, {1, 1, 1}, 1), {1, 1, 4}) == 2);
    CHECK(value(plane({0, 3, 4}), {7, 3, 4}) == 5);
    CHECK(value(shell(sphere(2), 1), {0, 0, 0}) == 1.5);
}

TEST_CASE("shapes turn about x, then y, then z, counter-clockwise") {
    const Shape dot = place(sphere(0), {.move = {1, 2, 3}});
    CHECK(value(place(dot, {.turn = {90, 90, 0}}), {2, -3, -1}) == 0);
    CHECK(value(place(dot, {Vec3(2), {0, 0, -330}, {0, 0, 1}}), {std::sqrt(3) - 2, 1 + 2 * std::sqrt(3), 7}) < 1e-12);
    CHECK(value(place(sphere(1), {.move = Vec3(1e9)}), {1e9, 1e9, 1e9 + 1.25}) == 0.25);
}

TEST_CASE("two shapes blend by the usual polynomials") {
    const Shape floor = plane({0, 1, 0});
    const Shape wall = plane({1, 0, 0});
    const std::vector<Vec3> points = Dice().points(300, 1);
    const auto overlap = [](const Vec3& p) { return std::max(0.8 - std::abs(p.x - p.y), 0.0) / 0.8; };
    CHECK(worst_error(unite({floor, wall}, {0.8}), points,
                      [&](const Vec3& p) { return std::min(p.x, p.y) - std::pow(overlap(p), 2) * 0.8 / 4; }) < 1e-6);
    CHECK(worst_error(intersect({floor, wall}, {0.8, BlendCurve::kCubic}), points,
                      [&](const Vec3& p) { return std::max(p.x, p.y) + std::pow(overlap(p), 3) * 0.8 / 6; }) < 1e-6);

    const Shape painted = unite({paint(floor, {.color{1, 0, 0}, .painted = 1}), wall}, {0.8});
    const std::array<Vec3, 2> places{{{0.2, 0.2, 0}, {5, 0, 0}}};
    std::array<Material, 2> found;
    Scene(paint(painted, {.color{0, 0, 1}, .painted = 1}), 3).materials(places, found);
    CHECK(glm::distance(found[0].color, Color(0.5, 0, 0.5)) < 1e-3);
    CHECK(found[1].color == Color(1, 0, 0));
}

TEST_CASE("culling changes no value") {
    Dice dice;
    const std::vector<Vec3> points = dice.points(500, 12);
    std::vector<Shape> shapes;
    std::vector<float> nearest(points.size(), 1e30F);
    for (int i = 0; i < 300; ++i) {
        shapes.push_back(place(dice.shape(i % 3), {.scale = Vec3(0.3), .move = dice.vector(-10, 10)}));
        std::ranges::transform(nearest, values(shapes.back(), points), nearest.begin(), std::ranges::min);
    }
    CHECK(values(unite(shapes), points) == nearest);

    const std::vector<float> smooth = values(unite(shapes, {1.5}), points);
    std::ranges::shuffle(shapes, dice.engine);
    const std::vector<float> shuffled = values(unite(shapes, {1.5}), points);
    for (std::size_t i = 0; i < points.size(); ++i) REQUIRE(shuffled[i] == Approx(smooth[i]).margin(1e-6));
}

TEST_CASE("a repeat equals the union of its copies, also where they overlap") {
    Dice dice;
    const Shape lopsided = capsule({0.3, 0, 0}, {2.5, 1, -1}, 0.2);
    const Vec3 spacing(GENERATE(0.7, 4.0), 1.5, 3);
    std::vector<Shape> copies;
    for_each_index({{-20, 0, 0}, {21, 3, 2}}, [&](const Index3& at) {
        copies.push_back(place(lopsided, {.move = spacing * (Vec3(at) - Vec3(0, 1, 0.5))}));
    });
    const Shape all = unite(copies);
    CHECK(worst_error(repeat(lopsided, spacing, {0, 3, 2}), dice.points(400, 6),
                      [&](const Vec3& p) { return value(all, p); }) < 1e-6);
}

TEST_CASE("any scene has the same bits in any batch and on any target, and never overstates a distance") {
    Dice dice{std::mt19937(GENERATE(range(0, 40)))};
    const Shape shape = dice.shape(3);
    std::vector<Vec3> points = dice.points(100, 6);
    for (int i = 0; i < 300; ++i) points.push_back(points[99 + i] + dice.vector(-0.3, 0.3));
    const std::vector<float> together = values(shape, points);
    for (const SimdTarget target : supported_simd_targets()) {
        use_simd_target(target);
        const Scene scene(shape, 3);
        std::size_t differing = 0;
        for (std::size_t i = 0; i < points.size(); ++i)
            differing += std::bit_cast<int>(scene.sample_at(points[i]).distance) != std::bit_cast<int>(together[i]);
        CHECK(differing == 0);
        CHECK(values(shape, points) == together);
    }
    // No surface lies within the ball that a value promises, so the sign is the same all over it.
    std::vector<Vec3> reached = points;
    for (std::size_t i = 0; i < points.size(); ++i)
        reached[i] += 0.999 * together[i] * glm::normalize(dice.vector(-1, 1));
    const std::vector<float> after = values(shape, reached);
    std::size_t crossed = 0;
    for (std::size_t i = 0; i < points.size(); ++i) crossed += after[i] * together[i] < 0;
    CHECK(crossed == 0);
}

TEST_CASE("noise follows its seed, and its field is never steeper than a distance") {
    Dice dice;
    const Shape terrain = roughen(plane({0, 1, 0}), {.amplitude = 2, .wavelength = 1, .octaves = GENERATE(1, 5)});
    std::vector<Vec3> points = dice.points(4000, 3);
    const std::vector<float> here = values(terrain, points);
    CHECK(here != values(roughen(plane({0, 1, 0}), {.amplitude = 2, .seed = 1}), points));
    std::vector<Vec3f> uphill(points.size());
    Scene(terrain, 3).normals(points, uphill);
    for (std::size_t i = 0; i < points.size(); ++i) points[i] += 0.01 * Vec3(uphill[i]);
    const std::vector<float> there = values(terrain, points);
    for (std::size_t i = 0; i < points.size(); ++i) REQUIRE(there[i] - here[i] < 0.01001);
}

TEST_CASE("a mask follows the half-covered line of its picture") {
    Image8 picture(64, 48, 1);
    const auto to_disc = [](const Vec3& p) { return std::hypot(p.x - 5, p.y - 3) - 15; };
    for (int y = 0; y < 48; ++y)
        for (int x = 0; x < 64; ++x)
            *picture.pixel(x, y) = std::lround(255 * std::clamp(0.5 - to_disc({x - 31.5, 23.5 - y, 0}) / 2, 0.0, 1.0));
    std::vector<Vec3> points = Dice().points(2000, 60);
    for (Vec3& point : points) point.z = 0;
    CHECK(worst_error(mask(picture), points, to_disc) < 0.03);

    std::ranges::fill(picture.values, 255);
    CHECK(value(mask(picture), {0, 0, 0}) == -24);
    CHECK(value(mask(picture), {40, 0, 0}) == 8);
    CHECK(mask(Image8(3, 3, 1)) == nullptr);
}

TEST_CASE("a volume's distances continue past its box, soundly and closely") {
    const Shape truth =
        unite({place(sphere(0.4), {.move = {0.5, 0.5, 0.4}}), place(box({1, 0.3, 1.5}, 0), {.move = {-0.4, -0.7, 0}})});
    constexpr double kVoxel = 1.0 / 32;
    const std::vector<Vec3> points = Dice().points(3000, GENERATE(1.3, 3.0, 40.0));
    const std::vector<float> exact = values(truth, points);
    const std::vector<float> found = values(baked(truth, kVoxel, 32), points);
    double over = 0;
    double under = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (max_component(glm::abs(points[i])) <= 1) continue;
        over = std::max<double>(over, (found[i] - exact[i]) / kVoxel);
        under =
            std::max(under, (exact[i] - found[i]) / std::max(kVoxel, exact[i] > 20 ? 0.3 * exact[i] : 0.02 * exact[i]));
    }
    CHECK(over < 0.5);
    CHECK(under < 1);
}

TEST_CASE("the bricks of a band hold the dense samples") {
    const Grid grid{0.125, {Index3(-40), Index3(40)}, 64, 3};
    const auto source = make_shape_source(Dice{std::mt19937(GENERATE(1, 2, 3))}.shape(2), grid);
    std::vector<float> dense(grid.samples.count());
    source->dense(grid.samples, dense);
    BrickSet set;
    source->band(grid.samples.blocks(kBrickSide), set);
    std::size_t differing = 0;
    for_each_index(grid.samples, [&](const Index3& at) {
        const Index3 brick = floor_div(at, kBrickSide);
        const std::uint32_t slot = set.slots[set.box.offset(brick)];
        const float stored = slot == BrickSet::kOutside ? grid.band_limit()
                             : slot == BrickSet::kInside
                                 ? -grid.band_limit()
                                 : set.bricks[slot][IndexBox{brick, brick + Index3(1)}.scaled(kBrickSide).offset(at)];
        differing += stored != dense[grid.samples.offset(at)];
    });
    CHECK(differing == 0);
    CHECK(set.bricks.size() < set.slots.size());
}
