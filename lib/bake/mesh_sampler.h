#pragma once

#include "bake/cuda/gpu.h"
#include "bake/prepared_mesh.h"

namespace kiln {

/// Puts a prepared mesh's distances and signs together.
class MeshSampler : public MeshSource {
public:
    MeshSampler(Mesh mesh, const Grid& grid, SignMode sign);

    /// Has the GPU compute the distances from now on. Signs stay on the CPU.
    void move_to(const Gpu& gpu);

    void dense(const IndexBox& samples, std::span<float> out) const override;
    void band(const IndexBox& bricks, BrickSet& out) const override;
    void coarse(const IndexBox& nodes, std::span<float> out) const override;
    std::optional<Fingerprint> fingerprint(Layer layer, const IndexBox& box) const override;
    double work(Layer layer, const IndexBox& box) const override;

    const SignReport& report() const override { return mesh_.report(); }
    Device device() const override { return device_; }

private:
    DistanceRequest request_for(Layer layer, const IndexBox& box) const;
    std::uint64_t hash_signs(Layer layer, const IndexBox& box, std::uint64_t hash) const;
    /// The largest magnitude that the layer stores.
    float limit_of(Layer layer) const;

    Grid grid_;
    PreparedMesh mesh_;
    std::unique_ptr<DistanceEngine> engine_;
    Device device_ = Device::kCpu;
};

}  // namespace kiln
