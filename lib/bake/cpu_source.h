#pragma once

#include "bake/prepared_mesh.h"

namespace kiln {

/// Computes a mesh's samples in the calling thread, with the processor's vector instructions.
class CpuSource : public MeshSource {
public:
    CpuSource(Mesh mesh, const Grid& grid, SignMode sign) : grid_(grid), mesh_(std::move(mesh), grid, sign) {}

    void dense(const IndexBox& samples, std::span<float> out) const override;
    void band(const IndexBox& bricks, BrickSet& out) const override;
    void coarse(const IndexBox& nodes, std::span<float> out) const override;
    std::optional<std::uint64_t> fingerprint(Layer layer, const IndexBox& box) const override;
    double work(Layer layer, const IndexBox& box) const override;

    const SignReport& report() const override { return mesh_.report(); }
    Device device() const override { return Device::kCpu; }

protected:
    DistanceRequest request_for(Layer layer, const IndexBox& box) const;
    /// The largest magnitude that the layer stores.
    float limit_of(Layer layer) const;

    Grid grid_;
    PreparedMesh mesh_;
};

}  // namespace kiln
