#include "bake/mesh_source.h"

#include "bake/cpu_source.h"
#include "core/error.h"

namespace kiln {

std::unique_ptr<MeshSource> make_mesh_source(Mesh mesh, const Grid& grid, SignMode sign, Device device) {
    if (device == Device::kCuda) throw MachineError("this build has no CUDA back end; use --device cpu");
    return std::make_unique<CpuSource>(std::move(mesh), grid, sign);
}

std::size_t mesh_source_memory(std::size_t faces) {
    constexpr std::size_t kCaches = 48 << 20;
    constexpr std::size_t kBytesForAFace = 320;
    return kCaches + kBytesForAFace * faces;
}

}  // namespace kiln
