#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include <fmt/core.h>

#include "bake/cuda/gpu.h"
#include "bake/cuda/kernel.h"
#include "core/error.h"

namespace kiln {
namespace {

// The largest job. A chunk of the default size is one job.
constexpr std::int64_t kJobSide = 65;
constexpr std::size_t kJobSamples = kJobSide * kJobSide * kJobSide;

void check(cudaError_t status, const char* action) {
    if (status != cudaSuccess)
        throw MachineError(fmt::format("CUDA could not {}: {}; use --device cpu", action, cudaGetErrorString(status)));
}

// A destructor cannot report a failure to release, and by then every result has been checked.
template <auto kRelease>
struct Releaser {
    template <class Handle>
    void operator()(Handle handle) const {
        static_cast<void>(kRelease(handle));
    }
};
using CardMemory = std::unique_ptr<std::byte, Releaser<cudaFree>>;
using PinnedMemory = std::unique_ptr<std::byte, Releaser<cudaFreeHost>>;
using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;

CardMemory card_memory(std::size_t size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, size), "allocate memory on the card");
    return CardMemory(static_cast<std::byte*>(memory));
}

/// As much memory on the card as in the host, where the card can copy from it while the CPU works.
struct Mirror {
    CardMemory card;
    PinnedMemory host;
    std::size_t size = 0;

    void reserve(std::size_t wanted) {
        if (wanted <= size) return;
        size = std::max(wanted, 4 * size);
        card = card_memory(size);
        void* memory = nullptr;
        check(cudaHostAlloc(&memory, size, cudaHostAllocMapped), "pin memory");
        host.reset(static_cast<std::byte*>(memory));
    }
};

/// What one job in flight needs.
struct Lane {
    Stream stream;
    Mirror in;
    Mirror out;

    Lane() {
        cudaStream_t made = nullptr;
        check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "create a stream");
        stream.reset(made);
        in.reserve(1 << 20);
        out.reserve(kJobSamples * sizeof(float));
    }
};

class CudaEngine : public DistanceEngine {
public:
    explicit CudaEngine(std::span<const FramedTriangle> triangles) : triangles_(card_memory(triangles.size_bytes())) {
        check(cudaMemcpy(triangles_.get(), triangles.data(), triangles.size_bytes(), cudaMemcpyHostToDevice),
              "copy the triangles");
        // The copy may still be on its way, and other streams do not wait for it.
        check(cudaDeviceSynchronize(), "copy the triangles");
    }

    Appetite appetite() const override { return {1 << 17, kJobSide}; }

    void dense(const DistanceJob& job, float* out) const override {
        const auto lane = take_lane();
        GpuJob sent = send(job, *lane);
        sent.out = reinterpret_cast<float*>(lane->out.card.get());
        check(launch_distances(sent, lane->stream.get()), "start a kernel");
        const std::size_t row = job.size.x * sizeof(float);
        check(cudaMemcpyAsync(lane->out.host.get(), sent.out, row * job.size.y * job.size.z, cudaMemcpyDeviceToHost,
                              lane->stream.get()),
              "fetch distances");
        check(cudaStreamSynchronize(lane->stream.get()), "compute distances");
        const std::byte* from = lane->out.host.get();
        for (int z = 0; z < job.size.z; ++z)
            for (int y = 0; y < job.size.y; ++y, from += row) std::memcpy(out + job.index_of({0, y, z}), from, row);
    }

    void bricks(const DistanceJob& job, const Index3& first_brick, BrickSet& out) const override {
        const auto lane = take_lane();
        const IndexBox box{first_brick, first_brick + Index3(job.size / kBrickSide)};
        GpuJob sent = send(job, *lane);
        // Few bricks are reached, so the card writes those straight into the host's memory.
        auto* bricks = reinterpret_cast<Brick*>(lane->out.host.get());
        sent.out = bricks->data();
        sent.reached = reinterpret_cast<std::uint8_t*>(bricks + box.count());
        check(launch_distances(sent, lane->stream.get()), "start a kernel");
        check(cudaStreamSynchronize(lane->stream.get()), "compute distances");
        for (std::int64_t i = 0; i < box.count(); ++i) {
            if (sent.reached[i] == 0) continue;
            out.slots[out.box.offset(box.at(i))] = out.bricks.size();
            out.bricks.push_back(bricks[i]);
        }
    }

private:
    /// The lane goes back to the pool with its last owner.
    std::shared_ptr<Lane> take_lane() const {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) idle_.push_back(lanes_.emplace_back(std::make_unique<Lane>()).get());
        Lane* lane = idle_.back();
        idle_.pop_back();
        lock.unlock();
        return {lane, [this](Lane* done) {
                    const std::lock_guard relock(mutex_);
                    idle_.push_back(done);
                }};
    }

    GpuJob send(const DistanceJob& job, Lane& lane) const {
        const std::size_t unveiled = job.count_unveiled(job.candidates);
        const std::int64_t first_word = job.start / 64;
        const std::size_t sign_bytes = unveiled < job.candidates.size()
                                           ? (job.index_of(job.size - 1) / 64 - first_word + 1) * sizeof(std::uint64_t)
                                           : 0;
        const std::size_t size = sign_bytes + job.candidates.size_bytes();
        lane.in.reserve(size);
        if (sign_bytes > 0) std::memcpy(lane.in.host.get(), job.inside + first_word, sign_bytes);
        std::memcpy(lane.in.host.get() + sign_bytes, job.candidates.data(), job.candidates.size_bytes());
        check(cudaMemcpyAsync(lane.in.card.get(), lane.in.host.get(), size, cudaMemcpyHostToDevice, lane.stream.get()),
              "send a job");
        return {.triangles = reinterpret_cast<const FramedTriangle*>(triangles_.get()),
                .candidates = reinterpret_cast<const std::uint32_t*>(lane.in.card.get() + sign_bytes),
                .candidate_count = static_cast<std::uint32_t>(job.candidates.size()),
                .unveiled_count = static_cast<std::uint32_t>(unveiled),
                .first_veiled = job.first_veiled,
                .inside = reinterpret_cast<const std::uint64_t*>(lane.in.card.get()),
                .first_bit = job.start % 64,
                .row = job.row,
                .slice = job.slice,
                .extent = job.extent,
                .limit = job.limit,
                .stride = job.stride,
                .first = {job.first.x, job.first.y, job.first.z},
                .size = {job.size.x, job.size.y, job.size.z},
                .out = nullptr,
                .reached = nullptr};
    }

    CardMemory triangles_;
    mutable std::mutex mutex_;
    mutable std::vector<std::unique_ptr<Lane>> lanes_;
    mutable std::vector<Lane*> idle_;
};

class CudaGpu final : public Gpu {
public:
    CudaGpu() {
        check(cudaSetDevice(0), "find an NVIDIA card with a recent driver");
        check(load_kernel(), "load its kernel for this card");
    }

    std::unique_ptr<DistanceEngine> engine_for(std::span<const FramedTriangle> triangles) const override {
        return std::make_unique<CudaEngine>(triangles);
    }
};

}  // namespace

const Gpu* kiln_start_gpu() {
    static const CudaGpu gpu;
    return &gpu;
}

}  // namespace kiln
