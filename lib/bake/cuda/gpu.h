#pragma once

#include <memory>
#include <span>

#include "bake/distance/engine.h"
#include "core/module.h"

namespace kiln {

/// A started CUDA device. It lives in a module, so that nothing else needs a driver or waits for one.
class Gpu {
public:
    /// Copies the triangles to the card. Jobs then stream through it, each thread's on a stream of its own.
    virtual std::unique_ptr<DistanceEngine> engine_for(std::span<const FramedTriangle> triangles) const = 0;

protected:
    ~Gpu() = default;
};

/// Throws MachineError where there is no usable card.
KILN_MODULE_EXPORT const Gpu* kiln_start_gpu(std::size_t threads);

}  // namespace kiln
