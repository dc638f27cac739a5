// Times the evaluation of scenes on one thread: nanoseconds a point, in rows as a bake asks and scattered at random.

#include <chrono>
#include <random>
#include <vector>

#include <fmt/core.h>

#include "scene/open_field.h"

namespace {

using namespace kiln;

constexpr int kSide = 128;

double nanoseconds_per_point(const Field& field, const std::vector<Vec3>& points) {
    std::vector<Sample> samples(points.size());
    double best = kInfinity;
    for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        field.sample(points, samples);
        best =
            std::min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    return best / static_cast<double>(points.size());
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
    if (argc != 2) return 2;
    const auto field = open_field(argv[1]);
    const Box bounds = field->surface_bounds();
    std::mt19937 random;
    std::uniform_real_distribution<double> share;
    std::vector<Vec3> ordered;
    std::vector<Vec3> scattered;
    for_each_index({Index3(0), Index3(kSide / kBrickSide)}, [&](const Index3& brick) {
        for_each_index(IndexBox{brick, brick + Index3(1)}.scaled(kBrickSide), [&](const Index3& at) {
            ordered.push_back(bounds.min + bounds.size() * Vec3(at) / double{kSide});
            scattered.push_back(bounds.min + bounds.size() * Vec3{share(random), share(random), share(random)});
        });
    });
    fmt::print("{:.1f} {:.1f}\n", nanoseconds_per_point(*field, ordered), nanoseconds_per_point(*field, scattered));
}
