// Carries a list of candidate triangles down an octree of sample blocks. The eight children of a block are SIMD lanes
// and each triangle is broadcast. Included once for each Highway target, inside its namespace, and so without a guard.

#include "bake/lanes-inl.h"

#include "bake/distance/geometry-inl.h"

using Wide = hn::CappedTag<float, 16>;
using Eight = hn::CappedTag<float, 8>;
using One = hn::CappedTag<float, 1>;

constexpr float kFar = std::numeric_limits<float>::infinity();
// Blocks are halved down to 4 samples a side; the last of a row takes 5, which spares the layer that chunks share.
constexpr int kLeafSide = 5;
// Culling a list this short costs more than it can save.
constexpr std::size_t kUncullable = 2;

// Longer lists are culled in batches, whose measurements stay in the cache.
constexpr std::size_t kBatch = 256;

struct Block {
    glm::ivec3 first;
    glm::ivec3 size;

    int side() const { return std::max({size.x, size.y, size.z}); }
};

using List = std::span<const std::uint32_t>;

struct alignas(32) Lanes8 {
    float x[8], y[8], z[8];
};

/// Buffers that a thread keeps between jobs, because fresh pages are slow.
struct Scratch {
    struct Measured {
        Lanes8 way;
        float squared[8];
    };
    std::array<Measured, kBatch> measured;
    /// For each depth: the children that keep each candidate, and the list of the child being visited.
    struct Level {
        std::vector<std::uint32_t> keepers, list;
    };
    std::array<Level, 32> levels;
};

template <class Item>
Item* with_room(std::vector<Item>& buffer, std::size_t count) {
    if (buffer.size() < count + 16) buffer.resize(2 * count + 16);
    return buffer.data();
}

template <class D>
HWY_INLINE auto load(D d, const Lanes8& lanes, std::size_t lane) {
    return Point<hn::Vec<D>>{Load(d, lanes.x + lane), Load(d, lanes.y + lane), Load(d, lanes.z + lane)};
}

/// `Blocks::needs_split(block, list)` sees each block that has candidates, and either deals with it or has it split.
/// With `Blocks::kOnlyNearest`, lists keep the triangles that may be nearest; without, all within the job's limit.
template <class Blocks>
class Descent {
public:
    Descent(const DistanceJob& job, Blocks& blocks) : job_(job), blocks_(blocks) {}

    void run() { visit({glm::ivec3(0), job_.size}, job_.candidates, 0); }

private:
    static Scratch& thread_scratch() {
        thread_local Scratch scratch;
        return scratch;
    }

    void visit(const Block& block, List list, int depth) {
        if (list.empty() || !blocks_.needs_split(block, list)) return;
        const int side = block.side();

        const int half = static_cast<int>(std::bit_floor(static_cast<unsigned>(side - 2)));
        Block children[8];
        for (int axis = 0; axis < 3; ++axis) {
            const int low = block.size[axis] > half + 1 ? half : block.size[axis];
            for (int child = 0; child < 8; ++child) {
                const bool high = (child >> axis & 1) != 0;
                children[child].first[axis] = block.first[axis] + (high ? low : 0);
                children[child].size[axis] = high ? block.size[axis] - low : low;
            }
        }
        const bool culled = list.size() > kUncullable || job_.limit > 0;
        Scratch::Level& level = scratch_.levels[depth];
        if (culled) cull(children, list, with_room(level.keepers, list.size()));
        for (int child = 0; child < 8; ++child) {
            const glm::ivec3& size = children[child].size;
            if (size.x * size.y * size.z > 0)
                visit(children[child], culled ? kept(level, list, child) : list, depth + 1);
        }
    }

    /// Sets bit c of `keepers[i]` where child c must keep candidate i.
    void cull(const Block (&children)[8], List list, std::uint32_t* keepers) {
        Lanes8 centres;
        Lanes8 halves;
        for (int child = 0; child < 8; ++child) {
            const Vec3f half = Vec3f(children[child].size - 1) * (0.5F * job_.stride);
            const Vec3f centre = job_.first + Vec3f(children[child].first) * job_.stride + half;
            centres.x[child] = centre.x, centres.y[child] = centre.y, centres.z[child] = centre.z;
            halves.x[child] = half.x, halves.y[child] = half.y, halves.z[child] = half.z;
        }
        const Eight d;
        const std::size_t unveiled = job_.count_unveiled(list);
        for (std::size_t lane = 0; lane < 8; lane += Lanes(d)) {
            Rivalry rivalry{
                lane, load(d, centres, lane), load(d, halves, lane), {Zero(d), Zero(d), Zero(d)}, Set(d, kFar)};
            // A veiled triangle can be beaten by any other, but does not beat one that is not veiled.
            cull_run(rivalry, list.first(unveiled), keepers);
            if (unveiled < list.size()) cull_run(rivalry, list.subspan(unveiled), keepers + unveiled);
        }
    }

    using Children = hn::Vec<Eight>;
    /// The children from `lane` on, and the nearest triangle so far to the centre of each.
    struct Rivalry {
        std::size_t lane;
        Point<Children> centre, half, winner;
        Children least;
    };

    HWY_INLINE void cull_run(Rivalry& rivalry, List list, std::uint32_t* keepers) {
        // Any triangle bounds the distance, so a few from all over the list give the first batch a good winner.
        if (Blocks::kOnlyNearest && list.size() > kBatch)
            measure(rivalry, list, std::max<std::size_t>(16, list.size() / kBatch + 1));
        for (std::size_t first = 0; first < list.size(); first += kBatch) {
            const List batch = list.subspan(first, std::min(kBatch, list.size() - first));
            measure(rivalry, batch, 1);
            judge(rivalry, batch, keepers + first);
        }
    }

    /// Of every `step`th candidate.
    HWY_INLINE void measure(Rivalry& rivalry, List list, std::size_t step) {
        const Eight d;
        auto& [lane, centre, half, winner, least] = rivalry;
        Scratch::Measured* HWY_RESTRICT measured = scratch_.measured.data();
        const FramedTriangle* triangles = job_.triangles;
        const std::size_t count = list.size();
#pragma GCC unroll 2
        for (std::size_t i = 0; i < count; i += step, ++measured) {
            const FramedTriangle& triangle = triangles[list[i]];
            const Separation<Children> apart = separation(d, triangle, centre);
            const Children squared = apart.squared_length();
            const Point<Children> way = grid_vector(d, triangle, apart);
            Store(squared, d, measured->squared + lane);
            Store(way.x, d, measured->way.x + lane);
            Store(way.y, d, measured->way.y + lane);
            Store(way.z, d, measured->way.z + lane);
            winner = chosen(squared < least, way, winner);
            least = Min(least, squared);
        }
    }

    HWY_INLINE void judge(const Rivalry& rivalry, List list, std::uint32_t* HWY_RESTRICT keepers) const {
        const Eight d;
        const auto& [lane, centre, half, winner, least] = rivalry;
        const Scratch::Measured* measured = scratch_.measured.data();
        const FramedTriangle* triangles = job_.triangles;
        const auto test = Cull<Children>::make(d, half, winner, least, job_.extent);
        const bool limited = job_.limit > 0;
        const Children limit = Set(d, job_.limit);
        for (std::size_t i = 0; i < list.size(); ++i) {
            const Point<Children> way = load(d, measured[i].way, lane);
            const Children squared = Load(d, measured[i].squared + lane);
            auto keeps =
                Blocks::kOnlyNearest ? test.keeps(d, way, squared, triangles[list[i]].diameter()) : FirstN(d, 8);
            if (limited) keeps = And(keeps, within_limit(half, way, squared, limit));
            keepers[i] = (Lanes(d) == 8 || lane == 0 ? 0 : keepers[i]) | bits_of(d, keeps) << lane;
        }
    }

    static List kept(Scratch::Level& level, List list, int child) {
        const hn::CappedTag<std::uint32_t, 16> d;
        std::uint32_t* out = with_room(level.list, list.size());
        std::size_t count = 0;
        for (std::size_t i = 0; i < list.size(); i += Lanes(d)) {
            const auto keeps =
                And(TestBit(LoadU(d, level.keepers.data() + i), Set(d, 1U << child)), FirstN(d, list.size() - i));
            StoreU(packed(d, LoadU(d, list.data() + i), keeps), d, out + count);
            count += CountTrue(d, keeps);
        }
        return {out, count};
    }

    const DistanceJob job_;
    Blocks& blocks_;
    Scratch& scratch_ = thread_scratch();
};
