#include <chrono>
#include <thread>

#include "core/error.h"
#include "core/simd.h"
#include "support/catch.h"
#include "support/made_volume.h"

using namespace kiln;
using namespace kiln::test;

namespace {

constexpr double kVoxel = 0.1;
const Vec3 kCentre(0.13, -0.21, 0.07);
constexpr double kRadius = 1.7;
const Shape kBall = ball(kCentre, kRadius);
const Box kBallBox{kCentre - kRadius, kCentre + kRadius};

std::unique_ptr<Field> ball_field(int band, const VolumeOptions& options = {}, int chunk_size = 16) {
    return made_field(kBall, cube_grid(kVoxel, 37, band, chunk_size), options, kBallBox);
}

/// Where a sphere that moves along the ray first touches the ball.
double time_to_ball(const Ray& ray) {
    const double along = glm::dot(kCentre - ray.origin, ray.direction);
    const double miss = glm::distance(ray.origin + along * ray.direction, kCentre);
    const double reach = kRadius + ray.radius;
    return miss < reach && along > 0 ? along - std::sqrt(reach * reach - miss * miss) : kInfinity;
}

class ExactField : public Field {
public:
    Box domain() const override { return {Vec3(-kInfinity), Vec3(kInfinity)}; }
    Box surface_bounds() const override { return kBallBox; }
    double voxel_size() const override { return 0; }
    void sample(std::span<const Vec3> points, std::span<Sample> out) const override {
        for (std::size_t i = 0; i < points.size(); ++i) {
            const auto distance = static_cast<float>(kBall(points[i]));
            out[i] = {distance, distance, distance, false};
        }
    }
};

}  // namespace

TEST_CASE("distances and normals near a ball are right on every instruction set") {
    const auto field = ball_field(GENERATE(0, 3));
    for (const SimdTarget target : supported_simd_targets()) {
        use_simd_target(target);
        Dice dice;
        std::vector<Vec3> points(1001);
        for (Vec3& point : points) point = kCentre + dice.direction() * (kRadius + dice.between(-1.2, 1.2) * kVoxel);
        std::vector<Sample> samples(points.size());
        std::vector<Vec3f> normals(points.size());
        field->sample(points, samples);
        field->normals(points, normals);
        for (std::size_t i = 0; i < points.size(); ++i) {
            REQUIRE(samples[i].distance == Approx(kBall(points[i])).margin(0.02 * kVoxel));
            REQUIRE_FALSE(samples[i].estimate);
            REQUIRE(glm::distance(Vec3(normals[i]), glm::normalize(points[i] - kCentre)) < 0.005);
        }
    }
}

TEST_CASE("samples that come with normals have the same bits, at edges and under a small budget too") {
    const auto interpolation = GENERATE(Interpolation::kTrilinear, Interpolation::kTricubic);
    const auto field = ball_field(GENERATE(0, 3), {GENERATE(0U, 1U << 18), interpolation});
    for (const SimdTarget target : supported_simd_targets()) {
        use_simd_target(target);
        Dice dice;
        std::vector<Vec3> points(1003);
        for (Vec3& point : points) point = dice.within(2.2) * (dice.between(0, 1) < 0.2 ? 1.8 : 1.0);
        for (std::size_t i = 0; i < points.size(); i += 5)
            points[i] = glm::round(points[i] / (kVoxel / 2)) * (kVoxel / 2);
        std::vector<Sample> samples(points.size());
        std::vector<Vec3f> normals(points.size());
        field->sample_with_normals(points, samples, normals);
        for (std::size_t i = 0; i < points.size(); ++i) {
            const Sample alone = field->sample_at(points[i]);
            REQUIRE(std::tie(samples[i].distance, samples[i].lower, samples[i].upper, samples[i].estimate) ==
                    std::tie(alone.distance, alone.lower, alone.upper, alone.estimate));
            REQUIRE(Vec3(normals[i]) == field->normal_at(points[i]));
        }
    }
}

TEST_CASE("chunk borders cannot be seen") {
    const int band = GENERATE(0, 3);
    const auto whole = ball_field(band, {}, 128);
    const auto cut = ball_field(band, {}, band == 0 ? 5 : 8);
    Dice dice;
    for (int i = 0; i < 3000; ++i) {
        const Vec3 point = dice.within(4);
        REQUIRE(cut->sample_at(point).distance == Approx(whole->sample_at(point).distance).margin(1e-6));
        REQUIRE(glm::distance(cut->normal_at(point), whole->normal_at(point)) < 1e-5);
    }
}

TEST_CASE("normals are continuous across voxels") {
    const auto field = made_field(ball(kCentre, 0.3), cube_grid(kVoxel, 20, 0));
    const auto normal = [&](int step) { return field->normal_at({step * kVoxel / 100, 0.2, 0.1}); };
    for (int step = -1000; step < 1000; ++step) REQUIRE(glm::distance(normal(step), normal(step + 1)) < 0.004);
}

TEST_CASE("estimates are marked, and their bounds hold") {
    const auto field = ball_field(GENERATE(0, 1, 3));
    Dice dice;
    for (int i = 0; i < 20000; ++i) {
        const Vec3 point = dice.within(i % 4 == 0 ? 12 : 3.7);
        const Sample sample = field->sample_at(point);
        const double exact = kBall(point);
        CAPTURE(point.x, point.y, point.z, exact, sample.lower, sample.distance, sample.upper);
        if (!field->domain().grown(1e-3).contains(point)) REQUIRE(sample.estimate);
        REQUIRE(sample.lower <= exact + 0.5 * kVoxel * !sample.estimate + 0.02 * kVoxel);
        REQUIRE(sample.upper >= exact - 0.02 * kVoxel);
        REQUIRE((sample.lower <= sample.distance && sample.distance <= sample.upper));
        REQUIRE(sample.distance == Approx(exact).margin(4 * kVoxel).epsilon(0.08));
        if (exact > 4 * kVoxel) REQUIRE(glm::dot(field->normal_at(point), glm::normalize(point - kCentre)) > 0.85);
    }
}

TEST_CASE("a rounding error beyond the bounds is no estimate") {
    const auto field = ball_field(0);
    CHECK_FALSE(field->sample_at(field->domain().max + 1e-7).estimate);
    CHECK(field->sample_at(field->domain().max + 0.01).estimate);
}

TEST_CASE("bounds hold beside a bake that cuts its geometry") {
    const auto field = made_field(kBall, {kVoxel, {Index3(5, -8, -8), Index3(30, 8, 8)}, 16, 0}, {}, kBallBox);
    Dice dice;
    for (int i = 0; i < 2000; ++i) {
        const Vec3 point = dice.within(4);
        const Sample sample = field->sample_at(point);
        REQUIRE((sample.lower <= kBall(point) + 0.01 && kBall(point) - 0.01 <= sample.upper));
    }
}

TEST_CASE("rays and spheres meet a ball where they should") {
    const int kind = GENERATE(0, 1, 2, 3);
    const std::unique_ptr<Field> field =
        kind == 3 ? std::make_unique<ExactField>()
                  : ball_field(kind == 0 ? 0 : 3,
                               {.interpolation = kind == 2 ? Interpolation::kTricubic : Interpolation::kTrilinear});
    const double radius = GENERATE(0.0, 0.04, 0.11);
    Dice dice;
    for (int i = 0; i < 1000; ++i) {
        Ray ray{.origin = dice.direction() * dice.between(2.3, 9), .radius = radius};
        ray.direction = glm::normalize(dice.within(1.8) - ray.origin);
        const Hit hit = field->cast_one(ray);
        Ray thinner = ray;
        thinner.radius -= (kind >= 2 ? 0.003 : 0.02) * kVoxel;
        Ray thicker = ray;
        thicker.radius += 0.003 * kVoxel;
        REQUIRE(hit.t >= time_to_ball(thicker));
        REQUIRE(hit.t <= time_to_ball(thinner));
        if (!hit.found()) continue;
        ray.reach = hit.t * 0.999;
        REQUIRE_FALSE(field->cast_one(ray).found());
    }
    CHECK(field->cast_one({.origin = kCentre, .radius = radius}).t == 0);
}

TEST_CASE("a sphere wider than the band stops early, never late") {
    const auto field = ball_field(3);
    Dice dice;
    for (int i = 0; i < 300; ++i) {
        Ray ray{.origin = dice.direction() * 8.0, .radius = dice.between(0.2, 3)};
        ray.direction = glm::normalize(dice.within(1) - ray.origin);
        const double clearance = kBall(ray.origin + field->cast_one(ray).t * ray.direction) - ray.radius;
        REQUIRE((clearance > -0.02 * kVoxel && clearance < 6 * kVoxel));
    }
}

TEST_CASE("nothing steps over a sheet, and its normals point out of the side that was met") {
    const int band = GENERATE(0, 3);
    const auto interpolation = GENERATE(Interpolation::kTrilinear, Interpolation::kTricubic);
    Dice dice;
    const std::array lifts{0.0, 1e-6, 1e-3, 0.1, 0.5, 0.999};
    for (std::size_t round = 0; round < 20; ++round) {
        const Vec3 front = round < lifts.size() ? Vec3(0, round % 2 == 0 ? 1 : -1, 0) : dice.direction();
        const double offset = kVoxel * (round < lifts.size() ? lifts[round] : dice.between(0, 1));
        const auto field =
            made_field(sheet(front, offset, kVoxel), cube_grid(kVoxel, 24, band), {.interpolation = interpolation});
        for (int i = 0; i < 300; ++i) {
            Vec3 target = dice.within(0.4);
            target -= (glm::dot(target, front) - offset) * front;
            Ray ray{.direction = dice.direction(), .radius = i % 3 == 0 ? dice.between(0, 2 * kVoxel) : 0};
            ray.origin = target - 1.6 * ray.direction;
            const double start = glm::dot(ray.origin, front) - offset;
            if (std::abs(start) < 3 * kVoxel) continue;
            const Hit hit = field->cast_one(ray);
            const Vec3 contact = ray.origin + hit.t * ray.direction;
            const double height = glm::dot(contact, front) - offset;
            CAPTURE(round, i, start, height, ray.radius);
            REQUIRE(hit.t <= 1.6 + 1e-5);
            if (start > 0 && ray.radius < kVoxel) {
                REQUIRE(height == Approx(ray.radius).margin(0.1 * kVoxel));
                REQUIRE(glm::dot(field->normal_at(contact), front) > 0.999);
                if (offset > 0.05 * kVoxel)
                    REQUIRE(glm::dot(field->normal_at(target - 0.02 * kVoxel * front), front) > 0.99);
            } else if (start < 0 && offset > 0.05 * kVoxel) {
                REQUIRE((height < 0 && height > -3.2 * kVoxel));
                REQUIRE(glm::dot(field->normal_at(contact), front) < -0.8);
            }
            // No earlier point of the ray is in contact.
            for (int back = 0; back < 17; ++back) {
                const double t = hit.t - 1e-3 - 0.03 * back;
                if (t > 0) REQUIRE(field->sample_at(ray.origin + t * ray.direction).distance > ray.radius - 1e-5);
            }
        }
    }
}

TEST_CASE("a ray stops at the opening of a mesh, where the sign jumps") {
    const Shape opening = [](const Vec3& point) { return point.x < 0.05 ? -5.0 : 5.0; };
    const auto field = made_field(opening, cube_grid(kVoxel, 40, GENERATE(0, 3)));
    const double radius = GENERATE(0.0, 0.5);
    CHECK(field->cast_one({{3.5, 0.1, 0.2}, {-1, 0, 0}, kInfinity, radius}).t == Approx(3.45).margin(0.051));
}

TEST_CASE("an unsigned volume stops rays just before its surface") {
    auto volume = std::make_unique<MadeVolume>([](const Vec3& point) { return std::abs(kBall(point)); },
                                               cube_grid(kVoxel, 30, GENERATE(0, 3)));
    volume->description.is_signed = false;
    const auto field = make_volume_field(std::move(volume));
    Dice dice;
    for (int i = 0; i < 500; ++i)
        REQUIRE(field->cast_one({kCentre, dice.direction()}).t ==
                Approx(kRadius - 0.866 * kVoxel).margin(0.15 * kVoxel));
}

TEST_CASE("a volume one sample thick can be sampled") {
    const auto field = made_field(ball(Vec3(0), 1), {kVoxel, {Index3(-20, -20, 0), Index3(20, 20, 1)}, 16, 0});
    CHECK(field->sample_at({1.5, 0, 0}).distance == Approx(0.5));
    CHECK(field->normal_at({1.5, 0, 0}).x == Approx(1));
    CHECK(field->cast_one({{1.5, 0, 0}, {-1, 0, 0}}).t == Approx(0.5).margin(1e-5));
}

TEST_CASE("many threads stay within a small budget and get the same answers") {
    // Whole chunks only: more of the smaller ones at an edge would fit the budget.
    auto volume = std::make_unique<MadeVolume>(kBall, cube_grid(kVoxel, 40, 0, 8));
    const auto counts = volume->counts;
    constexpr int kChunksKept = 40;
    constexpr int kThreads = 6;
    const auto small = make_volume_field(std::move(volume), {.memory = kChunksKept * 9 * 9 * 9 * sizeof(float)});
    const auto large = ball_field(0);
    Dice dice;
    std::vector<Vec3> points(2000);
    for (Vec3& point : points) point = dice.within(3.7);
    std::atomic<int> wrong = 0;
    {
        std::vector<std::jthread> threads(kThreads);
        for (std::jthread& thread : threads)
            thread = std::jthread([&] {
                std::vector<Sample> samples(points.size());
                small->sample(points, samples);
                for (std::size_t i = 0; i < points.size(); ++i)
                    if (std::abs(samples[i].distance - large->sample_at(points[i]).distance) > 1e-6) ++wrong;
            });
    }
    CHECK(wrong == 0);
    CHECK(counts->loads > 1000);
    CHECK(counts->most_alive <= kChunksKept + 2 * kThreads);
}

TEST_CASE("reading ahead loads the chunks of a path") {
    auto volume = std::make_unique<MadeVolume>(kBall, cube_grid(kVoxel, 32, 0));
    const auto counts = volume->counts;
    const auto field = make_volume_field(std::move(volume));
    field->read_ahead(std::array{Vec3(-3, 0.5, 0.5), Vec3(3, 0.5, 0.5)});
    for (int waited = 0; counts->loads < 4 && waited < 20000; ++waited)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    CHECK(counts->loads == 4);
    for (int step = -12; step < 12; ++step) field->sample_at({0.25 * step, 0.5, 0.5});
    CHECK(counts->loads == 4);
}

TEST_CASE("a chunk that cannot be loaded is an error each time, never a distance") {
    const Shape damaged = [](const Vec3& point) { return point.x > 2 ? throw InputError("chunk 1 is damaged") : 1.0; };
    const auto field = made_field(damaged, cube_grid(kVoxel, 30, 0));
    field->read_ahead(std::array{Vec3(2.5, 0, 0)});
    CHECK_THROWS_WITH(field->sample_at({2.5, 0, 0}), ContainsSubstring("chunk 1"));
    CHECK_THROWS_AS(field->cast_one({{0, 0, 0}, {1, 0, 0}}), InputError);
    CHECK(field->sample_at({0, 0, 0}).distance == 1);
}
