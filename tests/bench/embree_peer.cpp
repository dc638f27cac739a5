// embree_peer MESH RESOLUTION: prints the seconds that Embree's point queries take for a dense unsigned field, on all
// cores and with no file written. Each query starts from its neighbour's distance plus a voxel. Only every 211th row
// is computed, and the time scaled up.

#include "bench/bench_grid.h"
#include "bench/embree_scene.h"
#include "core/parallel.h"

int main(int argc, char** argv) {
    using namespace kiln;
    return bench::run(argc, argv, [](const Mesh& mesh, const Grid& grid) {
        constexpr std::int64_t kRowStep = 211;
        const bench::EmbreeScene scene(mesh);
        const Index3 size = grid.samples.size();
        const std::int64_t rows = size.y * size.z;
        const std::int64_t timed_rows = rows / kRowStep;
        const double seconds = bench::seconds_of([&] {
            parallel_each(timed_rows, 1, [&](std::size_t row) {
                const Index3 first = grid.samples.at(static_cast<std::int64_t>(row) * kRowStep * size.x);
                float distance = std::numeric_limits<float>::infinity();
                for (std::int64_t x = 0; x < size.x; ++x)
                    distance = scene.distance(grid.position(first + Index3(x, 0, 0)), distance + grid.voxel_size);
            });
        });
        fmt::print("{:.3f}\n", seconds * rows / timed_rows);
        return true;
    });
}
