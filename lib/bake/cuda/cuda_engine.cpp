#include <algorithm>
#include <cstring>
#include <deque>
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
struct Room {
    std::byte* card = nullptr;
    std::byte* host = nullptr;
    std::size_t size = 0;

    Room take(std::size_t bytes) {
        const Room taken{card, host, bytes};
        *this = {card + bytes, host + bytes, size - bytes};
        return taken;
    }
};

/// What one job in flight needs.
struct Lane {
    Stream stream;
    Room in;
    Room out;
};

/// Safe from many threads.
class LanePool {
public:
    /// Each allocation takes milliseconds, whatever its size, so the lanes share one.
    explicit LanePool(std::size_t count) { add_lanes(count); }

    /// A lane with `in_bytes` of room for a job. It comes back with its last owner.
    std::shared_ptr<Lane> take(std::size_t in_bytes) {
        const std::lock_guard lock(mutex_);
        if (idle_.empty()) add_lanes(1);
        Lane* lane = idle_.back();
        if (in_bytes > lane->in.size) lane->in = allocate(2 * in_bytes);
        idle_.pop_back();
        return {lane, [this](Lane* done) {
                    const std::lock_guard relock(mutex_);
                    idle_.push_back(done);
                }};
    }

private:
    Room allocate(std::size_t size) {
        void* pinned = nullptr;
        check(cudaHostAlloc(&pinned, size, cudaHostAllocMapped), "pin memory");
        std::byte* host = pinned_.emplace_back(static_cast<std::byte*>(pinned)).get();
        return {on_card_.emplace_back(card_memory(size)).get(), host, size};
    }

    void add_lanes(std::size_t count) {
        constexpr std::size_t kInBytes = 640 << 10;
        constexpr std::size_t kOutBytes = (kJobSamples * sizeof(float) + 4095) / 4096 * 4096;
        for (Room all = allocate(count * (kInBytes + kOutBytes)); all.size > 0;) {
            cudaStream_t stream = nullptr;
            check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
            lanes_.push_back({Stream(stream), all.take(kInBytes), all.take(kOutBytes)});
            idle_.push_back(&lanes_.back());
        }
    }

    std::mutex mutex_;
    std::vector<CardMemory> on_card_;
    std::vector<PinnedMemory> pinned_;
    std::deque<Lane> lanes_;
    std::vector<Lane*> idle_;
};

/// The words of a job's signs that the card needs: none unless a candidate is veiled.
std::span<const std::uint64_t> signs_of(const DistanceJob& job) {
    if (job.count_unveiled(job.candidates) == job.candidates.size()) return {};
    return {job.inside + job.start / 64, job.inside + job.index_of(job.size - 1) / 64 + 1};
}

class CudaEngine : public DistanceEngine {
public:
    CudaEngine(std::span<const FramedTriangle> triangles, LanePool& lanes)
        : triangles_(card_memory(triangles.size_bytes())), lanes_(lanes) {
        check(cudaMemcpy(triangles_.get(), triangles.data(), triangles.size_bytes(), cudaMemcpyHostToDevice),
              "copy the triangles");
        // The copy may still be on its way, and other streams do not wait for it.
        check(cudaDeviceSynchronize(), "copy the triangles");
    }

    Appetite appetite() const override { return {1 << 17, kJobSide}; }

    void dense(const DistanceJob& job, float* out) const override {
        const auto lane = lane_for(job);
        GpuJob sent = send(job, *lane);
        sent.out = reinterpret_cast<float*>(lane->out.card);
        check(launch_distances(sent, lane->stream.get()), "start a kernel");
        const std::size_t row = job.size.x * sizeof(float);
        check(cudaMemcpyAsync(lane->out.host, sent.out, row * job.size.y * job.size.z, cudaMemcpyDeviceToHost,
                              lane->stream.get()),
              "fetch distances");
        check(cudaStreamSynchronize(lane->stream.get()), "compute distances");
        const std::byte* from = lane->out.host;
        for (int z = 0; z < job.size.z; ++z)
            for (int y = 0; y < job.size.y; ++y, from += row) std::memcpy(out + job.index_of({0, y, z}), from, row);
    }

    void bricks(const DistanceJob& job, const Index3& first_brick, BrickSet& out) const override {
        const auto lane = lane_for(job);
        const IndexBox box{first_brick, first_brick + Index3(job.size / kBrickSide)};
        GpuJob sent = send(job, *lane);
        // Few bricks are reached, so the card writes those straight into the host's memory.
        auto* bricks = reinterpret_cast<Brick*>(lane->out.host);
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
    std::shared_ptr<Lane> lane_for(const DistanceJob& job) const {
        return lanes_.take(signs_of(job).size_bytes() + job.candidates.size_bytes());
    }

    GpuJob send(const DistanceJob& job, Lane& lane) const {
        const std::size_t unveiled = job.count_unveiled(job.candidates);
        const std::size_t sign_bytes = signs_of(job).size_bytes();
        const std::size_t size = sign_bytes + job.candidates.size_bytes();
        std::ranges::copy(std::as_bytes(signs_of(job)), lane.in.host);
        std::memcpy(lane.in.host + sign_bytes, job.candidates.data(), job.candidates.size_bytes());
        check(cudaMemcpyAsync(lane.in.card, lane.in.host, size, cudaMemcpyHostToDevice, lane.stream.get()),
              "send a job");
        return {.triangles = reinterpret_cast<const FramedTriangle*>(triangles_.get()),
                .candidates = reinterpret_cast<const std::uint32_t*>(lane.in.card + sign_bytes),
                .candidate_count = static_cast<std::uint32_t>(job.candidates.size()),
                .unveiled_count = static_cast<std::uint32_t>(unveiled),
                .first_veiled = job.first_veiled,
                .inside = reinterpret_cast<const std::uint64_t*>(lane.in.card),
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
    LanePool& lanes_;
};

class CudaGpu final : public Gpu {
public:
    explicit CudaGpu(std::size_t threads) {
        check(cudaSetDevice(0), "find an NVIDIA card with a recent driver");
        check(load_kernel(), "load its kernel for this card");
        lanes_ = std::make_unique<LanePool>(threads);
    }

    std::unique_ptr<DistanceEngine> engine_for(std::span<const FramedTriangle> triangles) const override {
        return std::make_unique<CudaEngine>(triangles, *lanes_);
    }

private:
    std::unique_ptr<LanePool> lanes_;
};

}  // namespace

const Gpu* kiln_start_gpu(std::size_t threads) {
    // Never destroyed: CUDA may have shut down by then, and the driver frees everything at exit.
    static const auto* const gpu = new CudaGpu(threads);
    return gpu;
}

}  // namespace kiln
