// judge_signs MESH RESOLUTION: judges the default signs by ray casting. A point over two voxels from any surface whose
// rays meet only front faces or sky is air; one over a voxel deep whose rays meet only back faces is solid.

#include <atomic>
#include <numbers>

#include "bake/mesh_source.h"
#include "bench/bench_grid.h"
#include "bench/embree_scene.h"
#include "core/parallel.h"

namespace kiln::bench {
namespace {

constexpr int kRays = 32;
constexpr std::size_t kSampleStep = 13;

struct Tally {
    std::atomic<std::size_t> judged = 0;
    std::atomic<std::size_t> wrong = 0;

    void add(bool right) { ++judged, wrong += right ? 0 : 1; }
    double percent() const { return 100.0 * wrong / std::max<std::size_t>(judged, 1); }
};

int back_faces_seen(const EmbreeScene& scene, const Vec3f& point) {
    int backs = 0;
    for (int ray = 0; ray < kRays && (backs == 0 || backs == ray); ++ray) {
        const double height = 1 - (2 * ray + 1.0) / kRays;
        const double angle = 2 * std::numbers::pi * std::numbers::phi * ray + 0.3;
        const double radius = std::sqrt(1 - height * height);
        backs += scene.look(point, Vec3(radius * std::cos(angle), height, radius * std::sin(angle))) ==
                 EmbreeScene::Seen::kBack;
    }
    return backs;
}

bool judge(const Mesh& mesh, const Grid& grid) {
    std::vector<float> values(grid.samples.count());
    make_mesh_source(mesh, grid)->dense(grid.samples, values);
    const EmbreeScene scene(mesh);
    Tally air;
    Tally solid;
    parallel_each(values.size() / kSampleStep, 256, [&](std::size_t i) {
        const Vec3f point = grid.position(grid.samples.at(i * kSampleStep));
        const double voxels = scene.distance(point, 3 * grid.voxel_size) / grid.voxel_size;
        if (voxels <= 1) return;
        const int backs = back_faces_seen(scene, point);
        if (backs == 0 && voxels > 2) air.add(values[i * kSampleStep] > 0);
        if (backs == kRays) solid.add(values[i * kSampleStep] < 0);
    });
    fmt::print("{:8} {:8.3f}% {:8} {:8.3f}%\n", air.judged.load(), air.percent(), solid.judged.load(), solid.percent());
    return air.percent() <= 0.5 && solid.percent() <= 2;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) { return kiln::bench::run(argc, argv, kiln::bench::judge); }
