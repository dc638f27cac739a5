#pragma once

#include "core/sample_source.h"
#include "formats/engine.h"

namespace kiln {

/// A source seen from the other side of an engine's axes and units: the world's samples as the engine stores them,
/// or the stored samples back in the world.
class EngineSource : public SampleSource {
public:
    /// `source` lies on `from`, and outlives this.
    EngineSource(const SampleSource& source, EngineAxes axes, const Grid& from, const Grid& to);

    void dense(const IndexBox& samples, std::span<float> out) const override;
    void band(const IndexBox& bricks, BrickSet& out) const override;
    void coarse(const IndexBox& nodes, std::span<float> out) const override;
    std::optional<Fingerprint> fingerprint(Layer layer, const IndexBox& box) const override;
    double work(Layer layer, const IndexBox& box) const override;

private:
    IndexBox source_box(Layer layer, const IndexBox& box) const;
    void turn(const IndexBox& box, const float* from, float* to) const;

    const SampleSource& source_;
    EngineAxes axes_;
    Grid from_;
    Grid to_;
    double factor_;
};

}  // namespace kiln
