#include "query/collide.h"
#include "query/move.h"
#include "query/text_layout.h"
#include "query/text_writer.h"
#include "support/catch.h"
#include "support/made_volume.h"

using namespace kiln;
using namespace kiln::test;

namespace {

constexpr double kVoxel = 0.1;

/// A cubic room of single-sided walls, each 1.5 from the origin along one of `axes`.
struct Room {
    std::array<Vec3, 3> axes{Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};
    double half = 1.53;

    static Room turned(Dice& dice) {
        const Vec3 x = dice.direction();
        const Vec3 y = glm::normalize(glm::cross(x, dice.direction()));
        return {{x, y, glm::cross(x, y)}};
    }

    /// Negative anywhere beyond the walls.
    double clearance(const Vec3& point) const {
        const Vec3 beyond =
            glm::abs(Vec3(glm::dot(point, axes[0]), glm::dot(point, axes[1]), glm::dot(point, axes[2]))) - half;
        return max_component(beyond) <= 0 ? -max_component(beyond) : -glm::length(glm::max(beyond, 0.0));
    }

    /// A sample beyond the walls is negative only if it shares a cell with one inside.
    std::unique_ptr<Field> baked(int band) const {
        const Shape shape = [room = *this](const Vec3& point) {
            const double value = room.clearance(point);
            bool layer = value >= 0;
            if (value < 0 && value > -2 * kVoxel)
                for_each_index({Index3(-1), Index3(2)}, [&](const Index3& to) {
                    layer = layer || room.clearance(point + Vec3(to) * kVoxel) >= 0;
                });
            return layer ? value : -value;
        };
        return made_field(shape, cube_grid(kVoxel, 32, band));
    }
};

Particle after(const Field& field, Particle particle, const MoveOptions& options, int steps) {
    recover(field, {&particle, 1});
    for (int step = 0; step < steps; ++step) advance(field, {&particle, 1}, options);
    return particle;
}

}  // namespace

TEST_CASE("no moved sphere ends inside or beyond a wall") {
    Dice dice;
    const int band = GENERATE(0, 3);
    for (const Response response : {Response::kSlide, Response::kBounce, Response::kStop}) {
        const Room room = response == Response::kStop ? Room{} : Room::turned(dice);
        const auto field = room.baked(band);
        std::vector<Particle> particles(300);
        for (std::size_t i = 0; i < particles.size(); ++i)
            particles[i] = {dice.within(0.8), dice.direction() * std::pow(10, dice.between(-1, 6)),
                            i % 4 == 0 ? 0 : dice.between(0, 0.5)};
        recover(*field, particles);
        for (int step = 0; step < 40; ++step) {
            advance(*field, particles,
                    {.response = response, .gravity = {0, -9.81, 0}, .time_step = 0.05, .restitution = 0.9});
            for (const Particle& particle : particles) {
                CAPTURE(band, step, particle.radius);
                if (particle.motion != Motion::kStuck)
                    REQUIRE(room.clearance(particle.position) > particle.radius - 0.01 * kVoxel);
            }
        }
        CHECK(std::ranges::count(particles, Motion::kStuck, &Particle::motion) == 0);
    }
}

TEST_CASE("a sphere comes to rest in a corner and stays there") {
    Dice dice;
    for (int round = 0; round < 6; ++round) {
        const Room room = round == 0 ? Room{} : Room::turned(dice);
        const auto field = room.baked(0);
        const Vec3 corner = -(room.axes[0] + room.axes[1] + room.axes[2]);
        const MoveOptions options{.response = round % 2 == 0 ? Response::kSlide : Response::kBounce,
                                  .gravity = 5.0 * corner + dice.within(1)};
        for (int i = 0; i < 20; ++i) {
            const Particle rested =
                after(*field, {dice.within(0.5), dice.within(3), dice.between(0, 0.5)}, options, 600);
            CAPTURE(round, i, rested.radius, glm::length(rested.velocity));
            REQUIRE(glm::distance(rested.position, corner * (room.half - rested.radius)) < 2.5 * kVoxel);
            REQUIRE(after(*field, rested, options, 7).position == rested.position);
        }
    }
}

TEST_CASE("contacts follow mechanics") {
    const Room room;
    const auto field = room.baked(0);
    const double floor = 0.2 - room.half;
    const Vec3 gravity(0, -10, 0);

    SECTION("a slide keeps the speed along the floor") {
        const Particle slid = after(*field, {{-1, floor, 0}, {1, -3, 0}, 0.2}, {.gravity = gravity}, 60);
        CHECK(glm::distance(slid.position, Vec3(0, floor, 0)) < 1e-3);
        CHECK(glm::distance(slid.velocity, Vec3(1, 0, 0)) < 1e-3);
    }
    SECTION("a wall is no ramp") {
        Particle particle{{0, floor + 1e-4, -1}, {5, 0, 1}, 0.2};
        for (int step = 0; step < 60; ++step) {
            advance(*field, {&particle, 1}, {.gravity = gravity});
            REQUIRE(particle.position.y < floor + kVoxel);
        }
        CHECK(particle.position.z == Approx(0).margin(0.02));
        CHECK(particle.position.x == Approx(room.half - 0.2).margin(kVoxel));
    }
    SECTION("friction stops a slide after v^2 / (2 mu g)") {
        const Particle slid =
            after(*field, {{-1, floor, 0}, {3, 0, 0}, 0.2}, {.gravity = gravity, .friction = 0.5}, 120);
        CHECK(slid.position.x == Approx(-0.1).margin(0.04));
        CHECK(slid.motion == Motion::kResting);
    }
    SECTION("a bounce gives back its share") {
        const Particle bounced = after(*field, {{0, -1, 0}, {1, -2, 0}, 0.2}, {.response = Response::kBounce}, 30);
        CHECK(glm::distance(bounced.velocity, Vec3(1, 1, 0)) < 1e-3);
        CHECK(bounced.contacts == 1);
    }
    SECTION("a stop is at the first contact") {
        const Particle stopped = after(*field, {{0, 0, 0}, {0, 0, 1e5}, 0.2}, {.response = Response::kStop}, 2);
        CHECK(stopped.position.z == Approx(room.half - 0.2).margin(1e-3));
    }
    SECTION("a start in a wall is recovered, unless there is no room") {
        const Particle freed = after(*field, {{1.5, -1.5, 0}, {}, 0.3}, {}, 0);
        CHECK(freed.recovered);
        CHECK(room.clearance(freed.position) == Approx(0.3).margin(kVoxel));
        CHECK(after(*field, {{0, 0, 0}, {}, 1.6}, {}, 1).motion == Motion::kStuck);
    }
}

TEST_CASE("a real hit never passes, and ample room always does") {
    // A speck between samples is what interpolation overstates most.
    const Vec3 centre(0.05, 0.05, 0.05);
    const double size = GENERATE(0.001, 0.6);
    const int band = GENERATE(0, 3);
    const auto field = made_field(ball(centre, size), cube_grid(kVoxel, 30, band));
    Dice dice;
    for (int i = 0; i < 1500; ++i) {
        const double radius = dice.between(0, 0.5);
        const Vec3 out = dice.direction();
        const double clearance = dice.between(-0.05, i % 2 == 0 ? 0.05 : 0.8);
        const Vec3 nearest = centre + std::max(size + radius + clearance, 0.0) * out;
        const Vec3 along = glm::normalize(glm::cross(out, dice.direction()));
        const Body body = i % 3 == 0 ? Body{"", {nearest}, {radius}}
                                     : Body{"", {nearest - 0.7 * along, nearest + 0.9 * along}, {radius, radius}};
        const double real = glm::distance(nearest, centre) - size - radius;
        const Collision found = collide(*field, body, {.buffer = 0.02});
        CAPTURE(size, band, radius, real, found.assured);
        REQUIRE(found.assured <= real);
        if (real <= 0) REQUIRE(found.verdict == Verdict::kHit);
        if (real < 0.02) REQUIRE(found.verdict != Verdict::kClear);
        if (real > (band == 0 ? 1.3 : 6) * kVoxel) REQUIRE(found.verdict == Verdict::kClear);
    }
}

TEST_CASE("a capsule stands on its point") {
    const Room room;
    const auto field = room.baked(0);
    const CollideOptions standing{.height = 1.8, .step = 0.3, .buffer = 0.5, .ground = 0.5};
    const auto check = [&](const Vec3& point) { return collide(*field, {"", {point}, {0.3}}, standing); };
    CHECK(check({0, -room.half, 0}).verdict == Verdict::kClear);
    CHECK(check({1, -room.half, 0}).verdict == Verdict::kNear);
    CHECK(check({0, -0.9, 0}).verdict == Verdict::kNoGround);
    CHECK(check({0, 9, 0}).verdict == Verdict::kOutside);
    const Collision hit = check({room.half - 0.2, -room.half, 0});
    CHECK(hit.verdict == Verdict::kHit);
    CHECK(hit.clearance == Approx(-0.1).margin(0.03));
    CHECK(hit.contact.x == Approx(room.half).margin(0.03));
    CHECK(check(hit.position + hit.push).verdict != Verdict::kHit);
    CHECK(glm::length(hit.push) < 0.2);
}

TEST_CASE("numbers are written as printf rounds them") {
    Dice dice;
    for (int i = 0; i < 20000; ++i) {
        const double value = dice.between(-1, 1) * std::pow(10, dice.between(-9, 11));
        const int decimals = i % 11;
        LineWriter line(LineWriter::Style::kWords, decimals);
        line.length("", value);
        const std::string text = line.take();
        CAPTURE(value, decimals, text);
        REQUIRE(std::stod(text) == Approx(value).margin(0.501 * std::pow(10, -decimals)).epsilon(1e-8));
        REQUIRE(text != "-0");
    }
}

TEST_CASE("a line gives the same record however it is typed") {
    const std::string text = GENERATE("1.5 -2 3\n", "  1.5\t-2   3 ", "1.5, -2, 3,\r\n", "1,5;-2;3\r", "+1.5 -2e0 3.\n",
                                      "\"a, b\",1.5,-2,3", "1.5 -2 3 door", "# note\n\n,,\n1,5\t-2\t3", "[1.5,-2,3]",
                                      R"({"X":1.5,"y":-2,"z":3})", R"({"position":[1.5,-2,3],"other":{}})");
    const RecordBlock block = TextLayout(RecordKind::kPoint).read_block(text);
    CAPTURE(text, block.fault);
    CHECK(block.records.points == std::vector{Vec3(1.5, -2, 3)});
}

TEST_CASE("a bad line is counted and named") {
    const std::string text = GENERATE("1 2", "1 2 3 4", "1 2 x", "1 nan 3", "1e999 2 3", "1,,3", "1,500 2 3", "1,5 2",
                                      "{\"x\":1}", "[1,2,\"3\"]", "[1,2", "1 2 3e", "a 1 2 3 b");
    const RecordBlock block = TextLayout(RecordKind::kPoint).read_block("0 0 0\r\n\n" + text + "\n4 5 6\n");
    CAPTURE(text);
    CHECK_FALSE(block.fault.empty());
    CHECK(block.lines == 3);
    CHECK(block.records.size() == 1);
}
