// into_memory MESH RESOLUTION: bakes a dense signed field into host memory on the CPU and on the GPU, checks that the
// bytes are the same, and prints the samples, the seconds of preparation, and each device's best seconds of three.

#include <cstring>

#include "bake/mesh_source.h"
#include "bench/bench_grid.h"
#include "core/hash.h"
#include "core/parallel.h"

namespace kiln::bench {
namespace {

bool compare_devices(const Mesh& mesh, const Grid& grid) {
    const IndexBox chunks = grid.samples.blocks(grid.chunk_size);
    const auto box_of = [&](std::size_t chunk) {
        const Index3 first = chunks.at(chunk) * std::int64_t{grid.chunk_size};
        return IndexBox{first, first + (grid.chunk_size + std::int64_t{1})}.clipped(grid.samples);
    };
    std::vector<std::vector<float>> memory(chunks.count());
    std::array<std::uint64_t, 2> hashes{};
    std::array<double, 2> best{kInfinity, kInfinity};
    double preparation = kInfinity;
    for (int run = 0; run < 6; ++run) {
        const int device = run % 2;
        parallel_each(memory.size(), 1, [&](std::size_t i) {
            memory[i].assign(box_of(i).count(), std::numeric_limits<float>::quiet_NaN());
        });
        std::unique_ptr<MeshSource> source;
        preparation = std::min(preparation, seconds_of([&] {
                                   source = make_mesh_source(mesh, grid, SignMode::kAuto,
                                                             device == 0 ? Device::kCpu : Device::kCuda);
                               }));
        best[device] =
            std::min(best[device], seconds_of([&] {
                         parallel_in_order(memory.size(), [&](std::size_t i) { source->dense(box_of(i), memory[i]); });
                     }));
        hashes[device] = 0;
        for (const auto& chunk : memory) hashes[device] = hash_bytes(std::as_bytes(std::span(chunk)), hashes[device]);
    }
    fmt::print("{} {:.3f} {:.3f} {:.3f}\n", grid.samples.count(), preparation, best[0], best[1]);
    if (hashes[0] != hashes[1]) throw std::runtime_error("the devices' bytes differ");
    return true;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) { return kiln::bench::run(argc, argv, kiln::bench::compare_devices); }
