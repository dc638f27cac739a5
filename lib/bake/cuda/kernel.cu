// The culling of distance/descent-inl.h, with triangles across lanes: a thread block culls for 16^3 samples, each of
// its warps for 8^3 and then for each 4^3 in turn. A list that outgrows shared memory is worked off in batches.

#include <cmath>

#include "bake/cuda/kernel.h"

namespace kiln {
namespace {

#include "bake/float_lanes-inl.h"

#include "bake/distance/geometry-inl.h"

constexpr int kWarp = 32;
constexpr int kWarps = 8;
constexpr int kThreads = kWarp * kWarps;
constexpr unsigned kAllLanes = ~0U;
constexpr std::uint32_t kNoWinner = ~0U;
// The last block of a row takes one more, which spares the layer that chunks share.
constexpr int kSide = 16;
constexpr int kPitch = kSide + 1;
constexpr int kLeafRounds = 4;  // For 5^3 samples.
constexpr int kBlockBatch = 3072;
constexpr int kBlockRound = 1024;
constexpr int kWarpBatch = 256;
constexpr unsigned kTeamCandidates = 16384;
// Finding a winner costs more than measuring this many triangles.
constexpr unsigned kUncullable = 3;

struct Shared {
    float least[kPitch * kPitch * kPitch];
    std::uint32_t block_list[kBlockBatch];
    std::uint32_t warp_lists[kWarps][kWarpBatch];
    std::uint64_t warp_winners[kWarps];
    unsigned block_count;
};

/// Samples, counted from the job's first.
struct Block {
    int3 first, size;

    __device__ int count() const { return size.x * size.y * size.z; }
    __device__ int3 sample(int i) const {
        return {first.x + i % size.x, first.y + i / size.x % size.y, first.z + i / (size.x * size.y)};
    }
    __device__ Block child(int index, int half) const {
        Block part = *this;
        const auto cut = [&](int high, int& start, int& length) {
            const int low = length > half + 1 ? half : length;
            start += high != 0 ? low : 0;
            length = high != 0 ? length - low : low;
        };
        cut(index & 1, part.first.x, part.size.x);
        cut(index & 2, part.first.y, part.size.y);
        cut(index & 4, part.first.z, part.size.z);
        return part;
    }
};

/// Every `stride`th candidate.
struct List {
    const std::uint32_t* first;
    unsigned stride = 1;

    __device__ std::uint32_t operator[](unsigned i) const { return first[i * stride]; }
};

class Worker {
public:
    __device__ Worker(const GpuJob& job, unsigned teams, Shared& shared)
        : job_(job), shared_(shared), teams_(teams), team_(blockIdx.x % teams) {
        const auto extent = [](unsigned index, unsigned count, int size) {
            return index + 1 < count ? kSide : size - kSide * static_cast<int>(index);
        };
        block_ = {make_int3(kSide * (blockIdx.x / teams), kSide * blockIdx.y, kSide * blockIdx.z),
                  {extent(blockIdx.x / teams, gridDim.x / teams, job.size.x), extent(blockIdx.y, gridDim.y, job.size.y),
                   extent(blockIdx.z, gridDim.z, job.size.z)}};
    }

    __device__ void run() {
        for (int i = threadIdx.x; i < kPitch * kPitch * kPitch; i += kThreads) shared_.least[i] = INFINITY;
        if (threadIdx.x == 0) shared_.block_count = 0;
        bool any_outside = false;
        if (job_.unveiled_count < job_.candidate_count)
            for (int i = threadIdx.x; i < block_.count(); i += kThreads) any_outside |= !is_inside(block_.sample(i));
        const unsigned count = __syncthreads_or(any_outside) != 0 ? job_.candidate_count : job_.unveiled_count;
        cull_block({job_.candidates + team_, teams_}, (count + teams_ - 1 - team_) / teams_);
        if (job_.reached == nullptr) {
            write_dense();
        } else {
            write_brick(block_.child(warp(), kSide / 2));
        }
    }

private:
    /// Where a block is, and which triangles it keeps.
    struct Sieve {
        Point<float> centre;
        Cull<float> test;
        std::uint32_t winner;
    };

    static __device__ int lane() { return threadIdx.x % kWarp; }
    static __device__ int warp() { return threadIdx.x / kWarp; }

    __device__ float& least_at(int3 at) const {
        return shared_
            .least[at.x - block_.first.x + kPitch * (at.y - block_.first.y + kPitch * (at.z - block_.first.z))];
    }
    __device__ bool is_inside(int3 at) const {
        const std::uint64_t bit = job_.first_bit + at.x + at.y * job_.row + at.z * job_.slice;
        return (job_.inside[bit / 64] >> bit % 64 & 1) != 0;
    }
    __device__ Point<float> position(int3 at) const {
        return {job_.first.x + at.x * job_.stride, job_.first.y + at.y * job_.stride,
                job_.first.z + at.z * job_.stride};
    }

    /// The way from a triangle to a point, and in w its squared length.
    __device__ float4 measure(std::uint32_t index, const Point<float>& point) const {
        const FramedTriangle triangle = job_.triangles[index];
        const Separation<float> apart = separation(FloatTag(), triangle, point);
        const Point<float> way = grid_vector(FloatTag(), triangle, apart);
        return {way.x, way.y, way.z, apart.squared_length()};
    }

    /// Every thread of the group, a warp or the whole block, gets the same sieve. The `parent` block's winner competes
    /// too, because a batch may hold nothing near.
    template <int kGroup>
    __device__ Sieve sieve_for(const Block& block, List list, unsigned count, std::uint32_t parent) const {
        const float scale = 0.5F * job_.stride;
        const Point<float> half{(block.size.x - 1) * scale, (block.size.y - 1) * scale, (block.size.z - 1) * scale};
        const Point<float> first = position(block.first);
        const Point<float> centre{first.x + half.x, first.y + half.y, first.z + half.z};
        // Squared distances order like their bits.
        std::uint64_t best = std::uint64_t{__float_as_uint(INFINITY)} << 32 | kNoWinner;
        if (count > kUncullable) {
            for (unsigned i = threadIdx.x % kGroup; i <= count; i += kGroup) {
                const std::uint32_t index = i < count ? list[i] : parent;
                if (index >= job_.first_veiled) continue;
                const float squared =
                    separation(FloatTag(), FramedTriangle(job_.triangles[index]), centre).squared_length();
                best = min(best, std::uint64_t{__float_as_uint(squared)} << 32 | index);
            }
            for (int step = kWarp / 2; step > 0; step /= 2) best = min(best, __shfl_xor_sync(kAllLanes, best, step));
            if constexpr (kGroup == kThreads) {
                if (lane() == 0) shared_.warp_winners[warp()] = best;
                __syncthreads();
                for (const std::uint64_t other : shared_.warp_winners) best = min(best, other);
            }
        }
        const auto winner = static_cast<std::uint32_t>(best);
        const float4 way = winner == kNoWinner ? float4{0, 0, 0, INFINITY} : measure(winner, centre);
        return {centre, Cull<float>::make(FloatTag(), half, {way.x, way.y, way.z}, way.w, job_.extent), winner};
    }

    /// Which lanes' triangles pass. Lane n offers `list[i + n]`, and gets it in `index`.
    __device__ unsigned sift(const Sieve& sieve, List list, unsigned i, unsigned count, std::uint32_t& index) const {
        bool keeps = i + lane() < count;
        index = keeps ? list[i + lane()] : 0;
        if (keeps && (count > kUncullable || job_.limit > 0)) {
            const float4 measured = measure(index, sieve.centre);
            const Point<float> way{measured.x, measured.y, measured.z};
            keeps = sieve.test.keeps(FloatTag(), way, measured.w, job_.triangles[index].diameter()) &&
                    (job_.limit == 0 || within_limit(sieve.test.half, way, measured.w, job_.limit));
        }
        return __ballot_sync(kAllLanes, keeps);
    }

    static __device__ void append(unsigned kept, std::uint32_t index, std::uint32_t* end) {
        if ((kept >> lane() & 1) != 0) end[__popc(kept & ((1U << lane()) - 1))] = index;
    }

    __device__ void cull_block(List list, unsigned count) {
        const Sieve sieve = sieve_for<kThreads>(block_, list, count, kNoWinner);
        for (unsigned round = 0; round < count; round += kBlockRound) {
            for (unsigned i = round + kWarp * warp(); i < min(count, round + kBlockRound); i += kThreads) {
                std::uint32_t index;
                const unsigned kept = sift(sieve, list, i, count, index);
                const unsigned place = lane() == 0 && kept != 0 ? atomicAdd(&shared_.block_count, __popc(kept)) : 0;
                append(kept, index, shared_.block_list + __shfl_sync(kAllLanes, place, 0));
            }
            __syncthreads();
            const unsigned listed = shared_.block_count;
            __syncthreads();
            if (round + kBlockRound < count && listed + kBlockRound <= kBlockBatch) continue;
            cull_warp(block_.child(warp(), kSide / 2), listed, sieve.winner);
            if (threadIdx.x == 0) shared_.block_count = 0;
            __syncthreads();
        }
    }

    __device__ void cull_warp(const Block& block, unsigned count, std::uint32_t parent) {
        if (block.count() == 0) return;
        const Sieve sieve = sieve_for<kWarp>(block, {shared_.block_list}, count, parent);
        std::uint32_t* list = shared_.warp_lists[warp()];
        unsigned listed = 0;
        for (unsigned i = 0; i < count; i += kWarp) {
            std::uint32_t index;
            const unsigned kept = sift(sieve, {shared_.block_list}, i, count, index);
            append(kept, index, list + listed);
            listed += __popc(kept);
            if (listed == 0 || (i + kWarp < count && listed + kWarp <= kWarpBatch)) continue;
            __syncwarp();
            for (int child = 0; child < 8; ++child)
                evaluate(block.child(child, kSide / 4), {list}, listed, sieve.winner);
            __syncwarp();
            listed = 0;
        }
    }

    __device__ void evaluate(const Block& leaf, List list, unsigned count, std::uint32_t parent) {
        if (leaf.size.x == 4 && leaf.size.y == 4 && leaf.size.z == 4) {
            evaluate_in<2>({leaf.first, {4, 4, 4}}, list, count, parent);
        } else if (leaf.count() > 0) {
            evaluate_in<kLeafRounds>(leaf, list, count, parent);
        }
    }

    /// Each lane takes `kRounds` samples.
    template <int kRounds>
    __device__ __forceinline__ void evaluate_in(const Block& leaf, List list, unsigned count, std::uint32_t parent) {
        const Sieve sieve = sieve_for<kWarp>(leaf, list, count, parent);
        int3 samples[kRounds];
        Point<float> points[kRounds];
        float least[kRounds];
        bool inside[kRounds];
        for (int k = 0; k < kRounds; ++k) {
            samples[k] = leaf.sample(min(lane() + k * kWarp, leaf.count() - 1));
            points[k] = position(samples[k]);
            least[k] = INFINITY;
            inside[k] = job_.unveiled_count < job_.candidate_count && is_inside(samples[k]);
        }
        for (unsigned i = 0; i < count; i += kWarp) {
            std::uint32_t offered;
            for (unsigned kept = sift(sieve, list, i, count, offered); kept != 0; kept &= kept - 1) {
                const std::uint32_t index = __shfl_sync(kAllLanes, offered, __ffs(kept) - 1);
                const FramedTriangle triangle = job_.triangles[index];
                for (int k = 0; k < kRounds; ++k) {
                    const float squared = separation(FloatTag(), triangle, points[k]).squared_length();
                    if (index < job_.first_veiled || !inside[k]) least[k] = fminf(least[k], squared);
                }
            }
        }
        for (int k = 0; k < kRounds; ++k)
            if (lane() + k * kWarp < leaf.count()) least_at(samples[k]) = fminf(least_at(samples[k]), least[k]);
    }

    __device__ void write_dense() const {
        for (int i = threadIdx.x; i < kPitch * kPitch * kPitch; i += kThreads) {
            const int3 at = Block{{0, 0, 0}, {kPitch, kPitch, kPitch}}.sample(i);
            if (at.x >= block_.size.x || at.y >= block_.size.y || at.z >= block_.size.z) continue;
            float* out = job_.out + block_.first.x + at.x +
                         job_.size.x * (block_.first.y + at.y + job_.size.y * (block_.first.z + at.z));
            if (teams_ == 1) {
                *out = shared_.least[i];
            } else {
                atomicMin(reinterpret_cast<unsigned*>(out), __float_as_uint(shared_.least[i]));
            }
        }
    }

    __device__ void write_brick(const Block& block) const {
        constexpr int kBrick = kSide / 2;
        constexpr int kSamples = kBrick * kBrick * kBrick;
        if (block.count() == 0) return;
        const Block brick{block.first, {kBrick, kBrick, kBrick}};
        bool near = false;
        for (int i = lane(); i < kSamples; i += kWarp) near |= least_at(brick.sample(i)) <= job_.limit * job_.limit;
        near = __any_sync(kAllLanes, near) != 0;
        const int slot =
            (brick.first.x + job_.size.x / kBrick * (brick.first.y + job_.size.y / kBrick * brick.first.z)) / kBrick;
        if (lane() == 0) job_.reached[slot] = near ? 1 : 0;
        for (int i = lane(); near && i < kSamples; i += kWarp)
            job_.out[slot * kSamples + i] = least_at(brick.sample(i));
    }

    const GpuJob& job_;
    Shared& shared_;
    unsigned teams_;
    unsigned team_;
    Block block_;
};

__global__ __launch_bounds__(kThreads, 3) void distances(const __grid_constant__ GpuJob job, unsigned teams) {
    __shared__ Shared shared;
    Worker(job, teams, shared).run();
}

}  // namespace

cudaError_t load_kernel() {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, distances);
}

cudaError_t launch_distances(const GpuJob& job, cudaStream_t stream) {
    const auto blocks = [](int size) { return size > kPitch ? (size + kSide - 2) / kSide : 1; };
    // In a heap of tiny triangles one block would run for many milliseconds while the card idles, so teams of blocks
    // share a long list out.
    const unsigned teams = job.reached == nullptr ? 1 + job.candidate_count / kTeamCandidates : 1;
    if (teams > 1) {
        const cudaError_t status =
            cudaMemsetAsync(job.out, 0xFF, sizeof(float) * job.size.x * job.size.y * job.size.z, stream);
        if (status != cudaSuccess) return status;
    }
    distances<<<dim3(teams * blocks(job.size.x), blocks(job.size.y), blocks(job.size.z)), kThreads, 0, stream>>>(job,
                                                                                                                 teams);
    return cudaGetLastError();
}

}  // namespace kiln
