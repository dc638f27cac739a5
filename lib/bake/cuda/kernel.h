#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "bake/distance/framed_triangle.h"

namespace kiln {

/// A `DistanceJob` in memory that the card can reach.
struct GpuJob {
    const FramedTriangle* triangles;
    const std::uint32_t* candidates;
    std::uint32_t candidate_count;
    std::uint32_t unveiled_count;
    std::uint32_t first_veiled;
    const std::uint64_t* inside;
    std::int64_t first_bit, row, slice;
    float extent, limit, stride;
    float3 first;
    int3 size;

    /// Squared distances, x fastest: of the whole job, or with `reached`, of each brick in turn.
    float* out;
    /// Null for a dense job. For each brick, set to 1 where it is within the limit and written, else to 0.
    std::uint8_t* reached;
};

/// Fails on a card that the kernel was not compiled for.
cudaError_t load_kernel();

cudaError_t launch_distances(const GpuJob& job, cudaStream_t stream);

}  // namespace kiln
