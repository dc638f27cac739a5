// The rules for levels. Shapes are given in voxels and then turned, scaled and moved at random; seed 0 leaves them
// on the lattice, where every tie occurs.

#include <functional>

#include "bake/shapes.h"
#include "support/catch.h"

namespace kiln::test {
namespace {

class Baked {
public:
    Baked(Soup soup, unsigned seed, SignMode sign = SignMode::kAuto) : random(seed) {
        if (seed != 0) {
            turn_ = glm::normalize(glm::dquat(random.between(-1, 1), random.up_to(1)));
            grid_.voxel_size = std::pow(10.0, random.between(-4, 4));
            shift_ = random.up_to(1000);
        }
        Box box;
        for (Corners& t : soup)
            for (Vec3& corner : t) box.add(placed(corner)), corner = placed(corner) * grid_.voxel_size;
        grid_.samples = {Index3(glm::floor(box.min - 8.0)), Index3(glm::ceil(box.max + 8.0))};
        const auto source = make_mesh_source(mesh_of(soup), grid_, sign);
        report = source->report();
        values = samples_of(*source, grid_.samples);
    }

    /// Interpolated, in voxels.
    double at(const Vec3& point) const {
        const Vec3 position = placed(point);
        const Index3 cell(glm::floor(position));
        double sum = 0;
        for_each_index({cell, cell + std::int64_t{2}}, [&](const Index3& corner) {
            const Vec3 weight = 1.0 - absolute(position - Vec3(corner));
            sum += weight.x * weight.y * weight.z * values.at(grid_.samples.offset(corner));
        });
        return sum / grid_.voxel_size;
    }

    double least_between(const Vec3& from, const Vec3& to) const {
        double least = kInfinity;
        for (int step = 0; step <= 200; ++step) least = std::min(least, at(from + (to - from) * (step / 200.0)));
        return least;
    }

    /// How many samples fail `holds(position, value)`, both in the shape's own voxels.
    std::size_t faults(const std::function<bool(const Vec3&, double)>& holds) const {
        std::size_t count = 0;
        for_each_index(grid_.samples, [&](const Index3& index) {
            const Vec3 position = glm::inverse(turn_) * (Vec3(index) - shift_);
            const double value = values[grid_.samples.offset(index)] / grid_.voxel_size;
            if (!holds(position, value) && ++count == 1)
                UNSCOPED_INFO(position.x << ' ' << position.y << ' ' << position.z << ": " << value);
        });
        return count;
    }

    /// How many samples within `region` differ from `exact` by more than `outside`, or `inside` where that is negative.
    std::size_t misses(const std::function<double(const Vec3&)>& exact, double outside, double inside,
                       const Box& region = {Vec3(-kInfinity), Vec3(kInfinity)}) const {
        return faults([&](const Vec3& p, double value) {
            if (!region.contains(p)) return true;
            const double expected = exact(p);
            return std::abs(value - expected) <= (expected < 0 ? inside : outside);
        });
    }

    Random random;
    SignReport report;
    std::vector<float> values;

private:
    Vec3 placed(const Vec3& point) const { return turn_ * point + shift_; }

    glm::dquat turn_{1, 0, 0, 0};
    Vec3 shift_{0};
    Grid grid_;
};

constexpr double kExact = 1e-3;
const Box kCrate{Vec3(-6, -5, -4), Vec3(6, 5, 7)};
const Box kRoom{Vec3(-16, -12, -14), Vec3(15, 13, 16)};

double to_crate(const Vec3& p) { return signed_distance_to(kCrate, p); }

Soup with_some_flipped(Soup soup, std::size_t every) {
    for (std::size_t i = 3; i < soup.size(); i += every) std::swap(soup[i][1], soup[i][2]);
    return soup;
}

}  // namespace

#define EACH_POSE GENERATE(range(0U, 5U))

TEST_CASE("a damaged solid is still a solid, in the open and in any kind of room") {
    const unsigned seed = EACH_POSE;
    const auto [damage, crate, slack] = GENERATE(table<const char*, Soup, double>({
        {"none", faces_of(kCrate), kExact},
        {"doubled", faces_of(kCrate) + faces_of(kCrate), kExact},
        {"doubled in other triangles", faces_of(kCrate) + faces_of(kCrate, -1, 2), kExact},
        {"flipped faces", with_some_flipped(faces_of(kCrate, -1, 3), 7), kExact},
        {"a flipped side", faces_of(kCrate, 1) + turned_over(side_of(kCrate, 1)), kExact},
        {"a two-sided side", faces_of(kCrate) + turned_over(side_of(kCrate, 1)), kExact},
        {"T-junctions", faces_of(kCrate, 3) + side_of(kCrate, 3, 3), kExact},
        {"cracks", faces_of(kCrate, -1, 1, 0.02), 0.06},
        {"cracks and a flipped side", faces_of(kCrate, 4, 1, 0.02) + turned_over(side_of(kCrate, 4, 1, 0.02)), 0.06},
        {"collapsed faces", faces_of(kCrate) + Soup{{kCrate.min, kCrate.min, kCrate.min + Vec3(9, 0, 0)}}, kExact},
    }));
    const auto [place, room] = GENERATE(table<const char*, Soup>({
        {"the open", {}},
        {"a room", turned_over(faces_of(kRoom))},
        {"an open room of loose walls", turned_over(faces_of(kRoom, 5, 1, -1))},
    }));
    CAPTURE(seed, damage, place);
    const Baked baked(crate + room, seed);
    const auto exact = [&, in_room = !room.empty()](const Vec3& p) {
        return in_room ? std::min(to_crate(p), distance_to(room, p)) : to_crate(p);
    };
    CHECK(baked.misses(exact, slack, slack, kRoom.grown(-1.01)) == 0);
}

TEST_CASE("a solid with a missing side, or of loose overlapping planes, is solid in a room") {
    const unsigned seed = EACH_POSE;
    const bool loose = GENERATE(false, true);
    CAPTURE(seed, loose);
    const Soup soup = (loose ? faces_of(kCrate, -1, 1, -1) : faces_of(kCrate, 2)) + turned_over(faces_of(kRoom, 4));
    const Baked baked(soup, seed);
    CHECK(baked.faults([&](const Vec3& p, double value) {
        if (to_crate(p) < -0.1) return value < 0;
        return to_crate(p) < 3.5 || !kRoom.grown(-0.01).contains(p) || std::abs(value - distance_to(soup, p)) < kExact;
    }) == 0);
    CHECK(baked.report.rooms == 1);
}

TEST_CASE("an open solid stays solid inside the inverted hull that outlines it") {
    const unsigned seed = EACH_POSE;
    CAPTURE(seed);
    const auto shell_of = [](const Box& box) {
        return side_of(box, 0) + side_of(box, 1) + side_of(box, 3) + side_of(box, 4);
    };
    const Baked baked(shell_of(kRoom) + turned_over(shell_of(kRoom.grown(0.4))), seed);
    CHECK(baked.at(Vec3(0, 4, -5)) == Approx(-9).margin(0.5));
}

TEST_CASE("a cavity is air, a prop in it is solid, and neither is a room") {
    const unsigned seed = EACH_POSE;
    const Box hull = kRoom.grown(4);
    const int hole = GENERATE(-1, 3);
    CAPTURE(seed, hole);
    // The cavity's wall may lack one small face.
    Soup cavity = turned_over(faces_of(kRoom, -1, 8));
    if (hole >= 0) cavity.erase(cavity.begin() + 70);
    const Baked baked(faces_of(hull) + cavity + faces_of(kCrate), seed);
    const auto exact = [&](const Vec3& p) {
        return std::min(to_crate(p), std::max(signed_distance_to(hull, p), -signed_distance_to(kRoom, p)));
    };
    CHECK(baked.faults([&](const Vec3& p, double value) {
        return hole < 0 ? std::abs(value - exact(p)) < kExact : std::abs(exact(p)) < 1 || (value < 0) == (exact(p) < 0);
    }) == 0);
    CHECK(baked.report.rooms == 0);
}

TEST_CASE("a rock through a room's wall is solid on both sides, and the wall does not count within it") {
    const unsigned seed = EACH_POSE;
    CAPTURE(seed);
    const Box rock{Vec3(6, -6, -6), Vec3(26, 6, 6)};
    const Baked baked(turned_over(faces_of(kRoom)) + faces_of(rock), seed);
    CHECK(baked.misses([&](const Vec3& p) { return signed_distance_to(rock, p); }, 0.03, 0.03, rock) == 0);
    CHECK(baked.at(Vec3(0)) == Approx(6).margin(0.01));
    CHECK(baked.report.rooms == 1);
}

TEST_CASE("depth in tiles and overlapping solids is to the exposed surface") {
    const unsigned seed = EACH_POSE;
    const double gap = GENERATE(0.0, 0.004, -0.008, -2.0);
    const int cuts = GENERATE(1, 5);
    CAPTURE(seed, gap, cuts);
    const Box floor{Vec3(-15, -9, -10), Vec3(15, 0, 10)};
    Soup soup;
    for_each_index({Index3(0), Index3(3, 1, 2)}, [&](const Vec3& tile) {
        const Vec3 corner = floor.min + tile * 10.0;
        const Box box{corner - Vec3(-gap / 2, 0, -gap / 2), corner + Vec3(10 - gap / 2, 9, 10 - gap / 2)};
        soup = soup + faces_of({greater(box.min, floor.min), lesser(box.max, floor.max)}, -1, tile.x == 1 ? cuts : 1);
    });
    const Baked baked(soup, seed);
    CHECK(baked.misses([&](const Vec3& p) { return signed_distance_to(floor, p); }, gap > 0 ? 0.01 : kExact, 0.05) ==
          0);
    CHECK(baked.report.buried_faces > 0);
}

TEST_CASE("depth in overlapping spheres is to their union, also where they are one part") {
    const unsigned seed = EACH_POSE;
    const int cuts = GENERATE(12, 30);
    CAPTURE(seed, cuts);
    const Vec3 apart(5, 0, 0);
    Soup soup = sphere(-apart, 10, cuts) + sphere(apart, 10, cuts);
    if (GENERATE(false, true)) {
        // Swapping a triangle of each for a prism between them welds the two.
        const Corners a = soup.front();
        const Corners b = soup[soup.size() / 2];
        soup.erase(soup.begin() + std::ssize(soup) / 2);
        soup.erase(soup.begin());
        for (int i = 0; i < 3; ++i) {
            const int j = (i + 1) % 3;
            soup = soup + Soup{{a[i], a[j], b[(3 - j) % 3]}, {a[i], b[(3 - j) % 3], b[(3 - i) % 3]}};
        }
    }
    const auto exact = [](const Vec3& p) {
        const double along = std::abs(p.x);
        const double across = std::hypot(p.y, p.z);
        const double from_centre = std::hypot(along - 5, across);
        const bool sees_rim = 5 + 10 * (along - 5) / from_centre < 0 && from_centre < 10;
        return sees_rim ? -std::hypot(along, std::sqrt(75.0) - across) : from_centre - 10;
    };
    // The prism is too far from this box to matter.
    CHECK(Baked(soup, seed).misses(exact, 0.1, 0.8, {Vec3(-20, 1, 1), Vec3(20)}) == 0);
}

TEST_CASE("a gap of more than a hundredth of a voxel stays open") {
    const Baked baked(faces_of({Vec3(-9), Vec3(-0.02, 9, 9)}) + faces_of({Vec3(0.02, -9, -9), Vec3(9)}), 0);
    CHECK(baked.at(Vec3(0)) == Approx(0.02).margin(kExact));
    CHECK(baked.at(Vec3(2, 0, 0)) == Approx(-1.98).margin(kExact));
}

TEST_CASE("a face that is buried in an open solid still counts for the air at its mouth") {
    const Soup soup = faces_of(kRoom, 3) + faces_of({Vec3(-3, 5, -3), Vec3(3, 12, 3)});
    const Baked baked(soup, EACH_POSE);
    CHECK(baked.faults([&](const Vec3& p, double value) {
        return value < 0 || std::abs(value - distance_to(soup, p)) < kExact;
    }) == 0);
    CHECK(baked.at(Vec3(0, 2, 0)) < -12);
}

TEST_CASE("a sheet is exact in front, at most two voxels thick behind, and stops every path") {
    const unsigned seed = GENERATE(range(0U, 12U));
    const int cuts = GENERATE(1, 40);
    CAPTURE(seed, cuts);
    const Soup sheet = side_of({Vec3(-12, -1, -12), Vec3(12, 0, 12)}, 3, cuts);
    Baked baked(sheet, seed);
    CHECK(baked.faults([](const Vec3& p, double value) {
        const double distance = Box{Vec3(-12, 0, -12), Vec3(12, 0, 12)}.distance(p);
        return std::abs(std::abs(value) - distance) < kExact && (value > -kExact || (p.y < 0 && distance < 1.74));
    }) == 0);
    for (int i = 0; i < 300; ++i) {
        const Vec3 through = baked.random.within({Vec3(-12, 0, -12), Vec3(12, 0, 12)});
        const Vec3 way = baked.random.within({Vec3(-2, 1, -2), Vec3(2, 3, 2)});
        REQUIRE(baked.least_between(through + way, through - way) < 0);
        if (max_component(absolute(through)) < 10)
            REQUIRE(baked.at(through + Vec3(0, 0.1, 0)) == Approx(0.1).margin(2 * kExact));
    }
}

TEST_CASE("no path leaves a room or a thin-walled ball, at folds and corners either") {
    const unsigned seed = EACH_POSE;
    const auto [name, soup] = GENERATE(table<const char*, Soup>({
        {"a room", turned_over(faces_of(kCrate))},
        {"loose walls that cross", turned_over(faces_of(kCrate, -1, 1, -1.5))},
        {"a round room", turned_over(sphere(Vec3(0), 7, 20))},
        {"a two-sided box", faces_of(kCrate) + turned_over(faces_of(kCrate))},
        {"a thin ball", sphere(Vec3(0), 7, 6) + turned_over(sphere(Vec3(0), 6.8, 6))},
        {"a fine thin ball", sphere(Vec3(0), 7, 24) + turned_over(sphere(Vec3(0), 6.7, 20))},
    }));
    CAPTURE(seed, name);
    Baked baked(soup, seed);
    CHECK(baked.at(Vec3(0)) > 3);
    for (int i = 0; i < 1000; ++i) {
        // Every other path aims at a corner or an edge.
        const Vec3 aim = i % 2 == 0 ? baked.random.up_to(1) : kCrate.closest(baked.random.up_to(25));
        const Vec3 end = aim / max_component(absolute(aim / Vec3(6.5, 6.5, 7)));
        CAPTURE(aim.x, aim.y, aim.z);
        REQUIRE(baked.least_between(Vec3(0), end + 2.5 * glm::normalize(aim)) < 0);
    }
}

TEST_CASE("a thin or two-sided wall stops every path and thickens on one side only") {
    const unsigned seed = GENERATE(range(0U, 8U));
    const double thickness = GENERATE(0.0, 0.05, 0.5, 0.95);
    const bool closed = GENERATE(false, true);
    CAPTURE(seed, thickness, closed);
    const Box wall{Vec3(0.02, -12, -12), Vec3(0.02 + thickness, 12, 12)};
    Baked baked(closed ? faces_of(wall) : side_of(wall, 0, 3) + side_of(wall, 1, 2), seed);
    for (int i = 0; i < 200; ++i) {
        const Vec3 through = baked.random.within({Vec3(0, -10, -10), Vec3(0, 10, 10)});
        REQUIRE(baked.least_between(through - Vec3(3, 0, 0), through + Vec3(3, 0, 0)) < 0);
    }
    const auto grown_on = [&](double side) {
        return baked.faults([&](const Vec3& p, double value) {
            return value > 0 || max_component(absolute(p)) > 9 ||
                   side * (p.x - wall.centre().x) < thickness / 2 + kExact;
        });
    };
    CHECK(std::min(grown_on(-1), grown_on(1)) == 0);
    CHECK(baked.faults([&](const Vec3& p, double value) { return value > 0 || wall.distance(p) < 1.74; }) == 0);
}

TEST_CASE("a wall of finely modelled pebbles, each smaller than a voxel, is a wall") {
    Soup soup;
    for_each_index({Index3(0, -7, -7), Index3(1, 8, 8)},
                   [&](const Vec3& at) { soup = soup + sphere(0.5 * at + 0.3, 0.35, 2); });
    Baked baked(soup, EACH_POSE);
    for (int i = 0; i < 100; ++i) {
        const Vec3 through = baked.random.within({Vec3(0, -2, -2), Vec3(0, 2, 2)});
        REQUIRE(baked.least_between(through - Vec3(3, 0, 0), through + Vec3(3, 0, 0)) < 0);
    }
}

TEST_CASE("a thick closed model is the same under the rules as under the plain winding number") {
    const unsigned seed = EACH_POSE;
    const Soup soup = sphere(Vec3(0), 9, 9) + faces_of({Vec3(12, -9, -9), Vec3(13.2, 9, 9)}) +
                      faces_of({Vec3(-20), Vec3(-12)}, -1, 9);
    CHECK((Baked(soup, seed).values == Baked(soup, seed, SignMode::kWinding).values));
}

TEST_CASE("a bottomless crate keeps its facing on the rim of a floor, and is solid on a terrain") {
    const unsigned seed = EACH_POSE;
    CAPTURE(seed);
    const Baked baked(faces_of(kCrate, 2) + side_of({Vec3(-6, -9, -4), Vec3(30, -5, 30)}, 3), seed);
    CHECK(baked.report.flipped_faces == 0);
    CHECK(baked.at(Vec3(0, 2, 1)) == Approx(-3).margin(0.1));
    CHECK(baked.at(Vec3(20, -2, 20)) == Approx(3).margin(0.01));
    CHECK(baked.at(Vec3(20, -9, 20)) == Approx(4).margin(0.01));
}

TEST_CASE("a mesh of nothing but collapsed faces has distances and no inside") {
    const Soup line{{Vec3(0), Vec3(0), Vec3(5, 0, 0)}};
    CHECK(Baked(line, 1, GENERATE(SignMode::kAuto, SignMode::kWinding))
              .misses([&](const Vec3& p) { return distance_to(line, p); }, kExact, 0) == 0);
}

}  // namespace kiln::test
