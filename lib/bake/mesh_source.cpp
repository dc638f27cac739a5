#include "bake/mesh_source.h"

#include <cmath>
#include <future>

#include "bake/mesh_sampler.h"
#include "core/error.h"
#include "core/module.h"
#include "core/parallel.h"

namespace kiln {
namespace {

/// Whether distances would keep the CPU busy for much longer than CUDA takes to start. In a band they never do:
/// signs and writing take longer.
bool gpu_would_win(const Mesh& mesh, const Grid& grid) {
    constexpr double kWorthwhileSeconds = 0.8;
    const double detail =
        std::sqrt(mesh.faces.size()) * grid.voxel_size / max_component(mesh.bounds().size() + grid.voxel_size);
    const double nanoseconds_a_sample = 4 + 25 * std::min(detail, 4.0);
    return grid.band == 0 && 1e-9 * nanoseconds_a_sample * grid.samples.count() > kWorthwhileSeconds * thread_count();
}

const Gpu& start_gpu() {
#ifdef SDFKILN_CUDA
    return *module_function<decltype(kiln_start_gpu)>("cuda", "kiln_start_gpu")(thread_count());
#else
    throw MachineError("this sdfkiln was built without CUDA; build it where nvcc is on the PATH, or use --device cpu");
#endif
}

}  // namespace

std::unique_ptr<MeshSource> make_mesh_source(Mesh mesh, const Grid& grid, SignMode sign, Device device) {
    // CUDA starts while the mesh is prepared.
    std::future<const Gpu&> gpu;
    if (device == Device::kCuda || (device == Device::kAuto && gpu_would_win(mesh, grid)))
        gpu = std::async(std::launch::async, start_gpu);
    auto sampler = std::make_unique<MeshSampler>(std::move(mesh), grid, sign);
    try {
        if (gpu.valid()) sampler->move_to(gpu.get());
    } catch (const MachineError&) {
        if (device == Device::kCuda) throw;
    }
    return sampler;
}

std::size_t mesh_source_memory(std::size_t faces) {
    constexpr std::size_t kCaches = 48 << 20;
    constexpr std::size_t kBytesForAFace = 320;
    return kCaches + kBytesForAFace * faces;
}

}  // namespace kiln
