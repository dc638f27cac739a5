#pragma once

#include "core/sample_source.h"

namespace kiln {

/// Lets idle threads help with a coarse chunk. There are few of those, and each can take as long as hundreds of others.
class SplitCoarse : public SampleSource {
public:
    /// `source` outlives this.
    explicit SplitCoarse(const SampleSource& source) : source_(source) {}

    void coarse(const IndexBox& nodes, std::span<float> out) const override;

    void dense(const IndexBox& samples, std::span<float> out) const override { source_.dense(samples, out); }
    void band(const IndexBox& bricks, BrickSet& out) const override { source_.band(bricks, out); }
    std::optional<Fingerprint> fingerprint(Layer layer, const IndexBox& box) const override {
        return source_.fingerprint(layer, box);
    }
    double work(Layer layer, const IndexBox& box) const override { return source_.work(layer, box); }

private:
    const SampleSource& source_;
};

}  // namespace kiln
