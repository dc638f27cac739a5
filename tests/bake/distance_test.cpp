#include <algorithm>

#include "bake/shapes.h"
#include "core/error.h"
#include "core/simd.h"
#include "support/catch.h"

namespace kiln::test {
namespace {

/// Ordinary triangles, specks, slivers, needles, points and a few of thousands of voxels.
Soup awkward_soup(Random& random, const Vec3& centre, int count) {
    Soup soup;
    for (int i = 0; i < count; ++i) {
        const Vec3 a = centre + random.up_to(16);
        const Vec3 way = random.up_to(i % 7 == 0 ? 0.01 : 8);
        const double thinness = std::pow(10.0, -random.between(0, 12));
        const std::array<Corners, 5> kinds{{{a, a + way, a + random.up_to(4)},
                                            {a, a + way, a + random.between(0, 1) * way + random.up_to(thinness)},
                                            {a, a + way, a + random.up_to(thinness)},
                                            {a, a + way, a + way},
                                            {a, a, a}}};
        soup.push_back(kinds[i % 8 < 5 ? i % 8 : 0]);
    }
    const Vec3 far = random.up_to(4000);
    soup.push_back({centre + far, centre - far + random.up_to(10), centre + random.up_to(4000)});
    return soup;
}

std::size_t count_inexact(const Soup& soup, const Grid& grid, const IndexBox& box, std::span<const float> values,
                          int stride = 1) {
    std::size_t inexact = 0;
    for_each_index(box, [&](const Index3& at) {
        const double exact = distance_to(soup, grid.position(at * std::int64_t{stride}));
        inexact += !(std::abs(std::abs(values[box.offset(at)]) - exact) <= 1e-3 * grid.voxel_size + 1e-6 * exact);
    });
    return inexact;
}

/// Open and closed parts, a sheet, a thin wall and overlaps, across several tiles.
Soup small_level(Random& random) {
    return turned_over(faces_of({Vec3(-30.3), Vec3(28.2)}, 5)) + sphere(random.up_to(5), 12, 6) +
           faces_of({Vec3(-3, -20, 2), Vec3(20, 5, 9.5)}, 2) + faces_of({Vec3(-20, -9, -20), Vec3(-19.6, 9, 9)}) +
           quad(random.up_to(9), random.up_to(30), random.up_to(30));
}

}  // namespace

TEST_CASE("every SIMD target matches a double-precision brute force, with the same bits") {
    Random random(GENERATE(1U, 2U, 3U, 4U));
    const Index3 centre(random.up_to(1e7));
    const Soup soup = awkward_soup(random, centre, 60);
    const Grid grid{1, {centre - Index3(17, 9, 12), centre + Index3(random.within({Vec3(1), Vec3(20)}))}};
    const auto source = make_mesh_source(mesh_of(soup), grid, SignMode::kUnsigned);
    const std::vector<float> fastest = samples_of(*source, grid.samples);
    CHECK(count_inexact(soup, grid, grid.samples, fastest) == 0);
    for (const SimdTarget target : supported_simd_targets()) {
        use_simd_target(target);
        CHECK((samples_of(*source, grid.samples) == fastest));
    }
}

TEST_CASE("distances stay exact far from the geometry, in the coarse field and beside a vast triangle") {
    Random random(5);
    const Soup ball = sphere(Vec3(0.3), 9, 8);
    const Grid away{1, {Index3(90000, -7, 3000), Index3(90009, 3, 3011)}};
    CHECK(count_inexact(ball, away, away.samples, samples_of(*make_mesh_source(mesh_of(ball), away), away.samples)) ==
          0);

    const Grid banded{0.25, {Index3(-64), Index3(64)}, 64, 3};
    const IndexBox nodes{Index3(-8), Index3(9)};
    std::vector<float> coarse(nodes.count());
    make_mesh_source(mesh_of(ball), banded)->coarse(nodes, coarse);
    CHECK(count_inexact(ball, banded, nodes, coarse, kCoarseStride) == 0);

    const Vec3 u = random.up_to(3e5);
    const Vec3 v = random.up_to(3e5);
    const Soup ground{{-u - v, u - v, v}};
    const Grid near{1, {Index3(-8), Index3(8)}};
    CHECK(count_inexact(ground, near, near.samples,
                        samples_of(*make_mesh_source(mesh_of(ground), near), near.samples)) == 0);
}

TEST_CASE("the centre of a fine sphere, where every triangle is equally far, is exact") {
    const Soup ball = sphere(Vec3(0), 50, 72);
    const Grid grid{1, {Index3(-4), Index3(5)}};
    const std::vector<float> values = samples_of(*make_mesh_source(mesh_of(ball), grid), grid.samples);
    for (const Index3& at : {Index3(0), Index3(1, 0, 0), Index3(-4, 3, 2), Index3(4)})
        CHECK(values[grid.samples.offset(at)] == Approx(-distance_to(ball, at)).margin(1e-3));
}

TEST_CASE("a sample's bits depend neither on the bounds, the request, the band nor the SIMD target") {
    Random random(GENERATE(6U, 7U));
    const Mesh mesh = mesh_of(small_level(random));
    const SignMode sign = GENERATE(SignMode::kAuto, SignMode::kWinding);
    const Grid whole{1, {Index3(-40), Index3(40)}};
    const std::vector<float> expected = samples_of(*make_mesh_source(mesh, whole, sign), whole.samples);
    const auto expected_at = [&](const Index3& at, const Grid& grid) {
        const float limit = grid.band > 0 ? grid.band_limit() : 1e9F;
        return std::clamp(expected[whole.samples.offset(at)], -limit, limit);
    };

    for (const SimdTarget target : supported_simd_targets()) {
        use_simd_target(target);
        const Index3 begin(random.within({Vec3(-40), Vec3(-5)}));
        const Grid part{
            1, {begin, begin + Index3(random.within({Vec3(1), Vec3(44)}))}, 16, target == SimdTarget::kAvx2 ? 2 : 0};
        const std::vector<float> values = samples_of(*make_mesh_source(mesh, part, sign), part.samples);
        std::size_t different = 0;
        for_each_index(part.samples, [&](const Index3& at) {
            different += values[part.samples.offset(at)] != expected_at(at, part);
        });
        CHECK(different == 0);
    }

    const Grid banded{1, whole.samples, 64, 3};
    BrickSet set;
    make_mesh_source(mesh, banded, sign)->band({Index3(-5, -4, -5), Index3(5, 3, 5)}, set);
    std::size_t different = 0;
    for_each_index(set.box.scaled(kBrickSide), [&](const Index3& at) {
        const Index3 brick = floor_div(at, kBrickSide);
        const std::uint32_t slot = set.slots[set.box.offset(brick)];
        const IndexBox samples = IndexBox{brick, brick + std::int64_t{1}}.scaled(kBrickSide);
        const float value = slot == BrickSet::kOutside  ? 3
                            : slot == BrickSet::kInside ? -3
                                                        : set.bricks[slot][samples.offset(at)];
        different += value != expected_at(at, banded);
    });
    CHECK(different == 0);
    CHECK(set.bricks.size() < set.slots.size());
}

TEST_CASE("the winding sign follows the generalized winding number of an open mesh") {
    Random random(GENERATE(8U, 9U, 10U));
    Soup soup = small_level(random) + sphere(random.up_to(3), 25, 4);
    std::erase_if(soup, [&](const Corners&) { return random.between(0, 1) < 0.15; });
    const Grid grid{1, {Index3(-34), Index3(34)}};
    const std::vector<float> values =
        samples_of(*make_mesh_source(mesh_of(soup), grid, SignMode::kWinding), grid.samples);
    std::size_t inside = 0;
    double worst = 0;
    for (std::int64_t i = 0; i < grid.samples.count(); i += 29) {
        const double winding = winding_of(soup, grid.samples.at(i));
        inside += winding > 0.5;
        if (std::abs(values[i]) > 1e-3 && (values[i] < 0) != (winding > 0.5))
            worst = std::max(worst, std::abs(winding - 0.5));
    }
    CHECK(inside > 100);
    CHECK(worst < 0.01);
}

TEST_CASE("a collapsed face counts as a line, whether or not it is an edge of another") {
    Soup soup = faces_of({Vec3(-9.5), Vec3(-2.5)}) + faces_of({Vec3(2.5), Vec3(9.5)});
    soup.push_back({soup[0][0], soup[0][0], soup[0][1]});
    soup.push_back({Vec3(-2.5), Vec3(2.5), Vec3(2.5)});
    const Grid grid{1, {Index3(-2), Index3(3)}};
    CHECK(count_inexact(soup, grid, grid.samples, samples_of(*make_mesh_source(mesh_of(soup), grid), grid.samples)) ==
          0);
}

TEST_CASE("a fingerprint changes exactly where an edit can change samples") {
    const Soup ground = faces_of({Vec3(-400, -9, -400), Vec3(400, 0.3, 400)});
    const Box crate{Vec3(300, -1, 300), Vec3(320, 20, 320)};
    const Grid grid{1, {Index3(-448, -64, -448), Index3(448, 64, 448)}, 64, 3};
    const auto print = [&](const Soup& soup, const Index3& chunk) {
        return make_mesh_source(mesh_of(soup), grid)
            ->fingerprint(Layer::kBand, IndexBox{chunk, chunk + std::int64_t{1}}.scaled(8))
            ->close();
    };
    const Soup before = ground + faces_of(crate);
    const Soup after = faces_of({crate.min + Vec3(0.1, 0, 0), crate.max}) + ground;
    CHECK(print(before, Index3(0)) == print(after, Index3(0)));
    CHECK(print(before, Index3(4, 0, 4)) != print(after, Index3(4, 0, 4)));
    // No triangle comes near this chunk, yet it is now inside.
    CHECK(print(before, Index3(0)) != print(before + faces_of({Vec3(-300), Vec3(300)}), Index3(0)));
}

TEST_CASE("an equal quick fingerprint proves equal samples, and most are equal after a small edit") {
    Random random(GENERATE(range(1U, 13U)));
    const Soup level = small_level(random) + quad(Vec3(-100, -40.4, -100), Vec3(0, 0, 200), Vec3(200, 0, 0), 6);
    const auto prop = [&](int kind) {
        const Vec3 low = random.within({Vec3(-60, -45, -60), Vec3(60, 20, 60)});
        const Vec3 size = kind == 0 ? Vec3(9, 0.4, 9) : kind == 1 ? Vec3(90) : Vec3(9);
        return faces_of({low, low + size}, kind == 2 ? 3 : -1);
    };
    const int kind = GENERATE(0, 1, 2, 3);
    const Grid grid{1, {Index3(-96, -64, -96), Index3(96, 32, 96)}, 32, 3};
    const auto before = make_mesh_source(mesh_of(level + prop(kind)), grid);
    const auto after = make_mesh_source(mesh_of(level + prop(kind)), grid);
    const IndexBox chunks = grid.samples.blocks(grid.chunk_size);
    int equal = 0;
    for_each_index(chunks, [&](const Index3& chunk) {
        const IndexBox box = IndexBox{chunk, chunk + std::int64_t{1}}.scaled(grid.chunk_size);
        const Fingerprint a = *before->fingerprint(Layer::kDense, box);
        const Fingerprint b = *after->fingerprint(Layer::kDense, box);
        if (a.quick != b.quick) return;
        ++equal;
        CHECK(a.close() == b.close());
        CHECK((samples_of(*before, box) == samples_of(*after, box)));
    });
    CHECK(equal < chunks.count());
    if (kind == 3) CHECK(equal > chunks.count() / 4);
}

// Hidden, because tests/bake/CMakeLists.txt runs it on its own and shows it as skipped where there is no card.
TEST_CASE("the GPU gives the CPU's bits", "[.gpu]") {
    Random random(GENERATE(11U, 12U, 13U));
    const int band = GENERATE(0, 3);
    const Soup soup = small_level(random) + awkward_soup(random, Vec3(0), 200) + sphere(Vec3(30, 30, 30), 20, 64);
    const Grid grid{
        1, {Index3(random.within({Vec3(-50), Vec3(-30)})), Index3(random.within({Vec3(40), Vec3(100)}))}, 64, band};
    const auto gpu = make_mesh_source(mesh_of(soup), grid, SignMode::kAuto, Device::kCuda);
    const auto cpu = make_mesh_source(mesh_of(soup), grid);
    REQUIRE(gpu->device() == Device::kCuda);
    CHECK((samples_of(*gpu, grid.samples) == samples_of(*cpu, grid.samples)));
    if (band == 0) return;

    const IndexBox bricks = grid.samples.blocks(kBrickSide);
    std::array<BrickSet, 2> sets;
    std::array<std::vector<float>, 2> coarse;
    for (int i = 0; i < 2; ++i) {
        (i == 0 ? cpu : gpu)->band(bricks, sets[i]);
        coarse[i].resize(bricks.count());
        (i == 0 ? cpu : gpu)->coarse(bricks, coarse[i]);
    }
    CHECK((sets[0].slots == sets[1].slots && sets[0].bricks == sets[1].bricks));
    CHECK((coarse[0] == coarse[1]));
}

TEST_CASE("geometry that spans too many voxels is refused with the way out") {
    const Grid grid{1, {Index3(0), Index3(8)}};
    const Soup stray{{Vec3(0), Vec3(1, 0, 0), Vec3(0, 1e30, 0)}};
    CHECK_THROWS_WITH(make_mesh_source(mesh_of(stray), grid), ContainsSubstring("--voxel-size"));
}

}  // namespace kiln::test
