#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "core/bricks.h"
#include "core/grid.h"

namespace kiln {

/// The three kinds of request that a source answers.
enum class Layer { kDense, kBand, kCoarse };

/// Two hashes of what decides the answer to a request. Where either is equal, so are the samples.
struct Fingerprint {
    std::uint64_t quick =
        0;  ///< Far cheaper than the answer, but an edit changes it in places where no sample changes.
    std::function<std::uint64_t()> close;  ///< Dearer, and changes in fewer places. Equal where `quick` is.

    static Fingerprint of(std::uint64_t quick, std::uint64_t close) {
        return {quick, [=] { return close; }};
    }
};

/// What a bake is written from: a mesh, a scene or an earlier bake, on a grid fixed at construction.
/// Distances are in world units, negative inside. A sample's bits never depend on the box that it is asked in.
/// Callers ask for about a chunk at a time, from many threads at once.
class SampleSource {
public:
    virtual ~SampleSource() = default;

    /// Every sample of `samples`, x fastest. On a banded grid, magnitudes stop at the band limit.
    virtual void dense(const IndexBox& samples, std::span<float> out) const = 0;

    /// The narrow band within `bricks`. Reuses the memory of `out`. Banded grids only.
    virtual void band(const IndexBox& bricks, BrickSet& out) const = 0;

    /// The unsigned, unlimited distance at sample `kCoarseStride * i` for each `i` of `nodes`.
    virtual void coarse(const IndexBox& nodes, std::span<float> out) const = 0;

    /// Empty where the source cannot tell.
    virtual std::optional<Fingerprint> fingerprint(Layer /*layer*/, const IndexBox& /*box*/) const { return {}; }

    /// The estimated cost of a request, in arbitrary units but the same on every machine.
    virtual double work(Layer /*layer*/, const IndexBox& box) const { return static_cast<double>(box.count()); }
};

}  // namespace kiln
