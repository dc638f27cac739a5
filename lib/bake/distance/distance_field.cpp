#include "bake/distance/distance_field.h"

#include <bit>
#include <limits>
#include <numeric>

#include "bake/distance/framing.h"
#include "bake/distance/kernel.h"
#include "core/hash.h"
#include "core/parallel.h"

namespace kiln {
namespace {

#include "bake/float_lanes-inl.h"

#include "bake/distance/geometry-inl.h"

// In voxels; far above the rounding of a distance near the surface.
constexpr float kBandMargin = 0.01F;

// Splitting a smaller job costs more in walks of the tree than its shorter lists save.
constexpr std::int64_t kLeastSplitSide = 18;

float limit_of(const DistanceRequest& request) { return request.band > 0 ? request.band + kBandMargin : 0; }

Point<float> point_of(const Vec3f& v) { return {v.x, v.y, v.z}; }

}  // namespace

DistanceField::DistanceField(const Triangles& faces, Bvh tree, const Index3& base,
                             const std::function<FaceKind(std::size_t)>& kind_of)
    : tree_(std::move(tree)),
      base_(base),
      count_(faces.count),
      kinds_(count_),
      places_(count_),
      prints_(count_ + 1),
      triangles_(count_) {
    parallel_each(count_, 16384,
                  [&](std::size_t slot) { kinds_[slot] = kind_of ? kind_of(tree_.item(slot)) : FaceKind::kPlain; });
    std::vector<std::uint32_t> veiled_slots;
    for (std::uint32_t slot = 0; slot < count_; ++slot) {
        if (kinds_[slot] == FaceKind::kVeiled) {
            veiled_slots.push_back(slot);
        } else {
            places_[slot] = first_veiled_++;
        }
    }
    for (std::size_t i = 0; i < veiled_slots.size(); ++i) places_[veiled_slots[i]] = first_veiled_ + i;
    below_ = tree_.summarize(
        [&](std::uint32_t slot) {
            const Corners corners = faces.corners(tree_.item(slot));
            prints_[slot + 1] = hash_value(corners) * (places_[slot] < first_veiled_ ? 1 : 3);
            const FramedTriangle& framed = triangles_[places_[slot]] = frame_triangle(corners, base);
            return Below{framed.diameter(), kinds_[slot] == FaceKind::kSheet};
        },
        [](const Below& a, const Below& b) { return Below{std::max(a.extent, b.extent), a.sheets || b.sheets}; });
    prints_[0] = 0;
    std::partial_sum(prints_.begin(), prints_.end(), prints_.begin());
}

/// Tells which boxes of the tree may hold the nearest triangle to a sample of a request.
class DistanceField::Rivals {
public:
    Rivals(const DistanceField& field, const DistanceRequest& request)
        : banded_(request.band > 0), reach_(field.tree_.local(request.region().grown(limit_of(request)))) {
        // Within a band, reach alone leaves few triangles.
        if (banded_ || field.count_ == 0) return;
        const Vec3 centre = request.region().centre();
        Vec3f winner(0);
        float least = std::numeric_limits<float>::infinity();
        // Among slivers, or in a round room, thousands of boxes are as near; and any near triangle will do.
        int visits_left = 128;
        field.tree_.nearest(centre, [&](std::uint32_t slot) {
            if (field.places_[slot] >= field.first_veiled_) return least;
            const Vec3f way = way_from(field.triangles_[field.places_[slot]], centre - Vec3(field.base_));
            if (glm::dot(way, way) < least) winner = way, least = glm::dot(way, way);
            return --visits_left > 0 ? least : 0;
        });
        test_ = Cull<float>::make(FloatTag(), point_of(0.5 * request.region().size()), point_of(winner), least,
                                  field.below_[0].extent);
        middle_ = field.tree_.local({centre, centre});
    }

    bool may_lie_in(const Bvh::Bounds& bounds) const {
        if (banded_) return bounds.overlaps(reach_);
        // A box is convex too, and no nearer than what it holds.
        const Vec3f way = greater(middle_.min - bounds.max, Vec3f(0)) - greater(bounds.min - middle_.max, Vec3f(0));
        return test_.keeps(FloatTag(), point_of(way), glm::dot(way, way), glm::distance(bounds.min, bounds.max));
    }

    /// Whether all that the box holds is among them.
    bool fill(const Bvh::Bounds& bounds) const { return banded_ && reach_.contains(bounds); }

private:
    bool banded_;
    Bvh::Bounds reach_;
    Cull<float> test_{};
    Bvh::Bounds middle_{};  ///< The centre as a tiny box, so that rounding can only shorten a way.
};

bool DistanceField::prepare(const DistanceRequest& request, std::size_t most, std::vector<std::uint32_t>& candidates,
                            DistanceJob& job) const {
    job = {.triangles = triangles_.data(),
           .candidates = {},
           .first_veiled = first_veiled_,
           .limit = limit_of(request),
           .first = request.region().min - Vec3(base_),
           .stride = static_cast<float>(request.stride),
           .size = request.box.size(),
           .inside = request.inside};
    thread_local std::vector<std::uint32_t> veiled;
    veiled.clear();
    candidates.clear();
    const Rivals rivals(*this, request);
    tree_.walk([&](std::uint32_t index) {
        const Bvh::Node& node = tree_.node(index);
        if (candidates.size() > most || !rivals.may_lie_in(node.bounds)) return false;
        if (request.only_sheets && !below_[index].sheets) return false;
        if (!tree_.is_leaf(index) && (request.only_sheets || !rivals.fill(node.bounds))) return true;
        job.extent = std::max(job.extent, below_[index].extent);
        for (std::uint32_t slot = node.first, end = tree_.end_slot(index); slot < end; ++slot)
            if (!request.only_sheets || kinds_[slot] == FaceKind::kSheet)
                (places_[slot] < first_veiled_ ? candidates : veiled).push_back(places_[slot]);
        return false;
    });
    const bool whole = candidates.size() <= most;
    if (request.inside != nullptr) candidates.insert(candidates.end(), veiled.begin(), veiled.end());
    const std::size_t count = candidates.size();
    candidates.resize(count + 16);
    job.candidates = {candidates.data(), count};
    return whole;
}

/// Calls `run(part, job)` for parts that make up `box` within the request, cut between bricks.
template <class Run>
void DistanceField::for_each_job(const DistanceRequest& request, const IndexBox& box, DistanceEngine::Appetite appetite,
                                 const Run& run) const {
    thread_local std::vector<std::uint32_t> candidates;
    const Index3 size = box.size();
    const std::int64_t side = std::max({size.x, size.y, size.z});
    DistanceRequest part = request;
    part.box = box;
    DistanceJob job;
    if (side <= appetite.side &&
        prepare(part, side >= kLeastSplitSide ? appetite.candidates : count_, candidates, job)) {
        job.start = request.box.offset(box.begin);
        job.row = request.box.size().x;
        job.slice = job.row * request.box.size().y;
        if (!job.candidates.empty()) run(box, job);
        return;
    }

    const auto half = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(side - 2)));
    for_each_index({Index3(0), Index3(2)}, [&](const Index3& high) {
        IndexBox child = box;
        for (int axis = 0; axis < 3; ++axis)
            (high[axis] != 0 ? child.begin : child.end)[axis] =
                size[axis] > half + 1 ? box.begin[axis] + half : box.end[axis];
        if (!child.empty()) for_each_job(request, child, appetite, run);
    });
}

void DistanceField::dense(const DistanceEngine& engine, const DistanceRequest& request, std::span<float> out) const {
    if (request.band > 0 || first_veiled_ == 0)
        std::ranges::fill(out.first(request.box.count()), std::numeric_limits<float>::infinity());
    for_each_job(request, request.box, engine.appetite(),
                 [&](const IndexBox& /*part*/, const DistanceJob& job) { engine.dense(job, out.data()); });
}

void DistanceField::bricks(const DistanceEngine& engine, const DistanceRequest& request, BrickSet& out) const {
    out.box = request.box.blocks(kBrickSide);
    out.slots.assign(out.box.count(), BrickSet::kOutside);
    out.bricks.clear();
    for_each_job(request, request.box, engine.appetite(), [&](const IndexBox& part, const DistanceJob& job) {
        engine.bricks(job, floor_div(part.begin, kBrickSide), out);
    });
}

std::uint64_t DistanceField::fingerprint(const DistanceRequest& request) const {
    // A sum, so that neither the order of the triangles nor the shape of the tree matters.
    std::uint64_t sum =
        hash_value(std::array{request.box.begin, request.box.end, Index3(request.stride, request.band, 0)});
    const Rivals rivals(*this, request);
    tree_.walk([&](std::uint32_t index) {
        const Bvh::Node& node = tree_.node(index);
        if (!rivals.may_lie_in(node.bounds)) return false;
        if (rivals.fill(node.bounds)) return sum += print_of(node.first, tree_.end_slot(index)), false;
        if (tree_.is_leaf(index))
            for (std::uint32_t slot = node.first; slot < tree_.end_slot(index); ++slot)
                sum += rivals.may_lie_in(tree_.slot_bounds(slot)) ? print_of(slot, slot + 1) : 0;
        return true;
    });
    return sum;
}

std::optional<std::uint64_t> DistanceField::ordered_fingerprint(const DistanceRequest& request) const {
    thread_local std::vector<std::uint64_t> prints;
    prints.clear();
    tree_.overlapping_slots(
        request.region().grown(limit_of(request)),
        [&](std::uint32_t index) { return !request.only_sheets || below_[index].sheets; },
        [&](std::uint32_t slot) {
            if (!request.only_sheets || kinds_[slot] == FaceKind::kSheet) prints.push_back(print_of(slot, slot + 1));
        });
    if (prints.empty()) return {};
    return hash_bytes(std::as_bytes(std::span(prints)));
}

std::pair<double, double> DistanceField::load_within(const Box& region) const {
    std::pair<double, double> load;
    const Bvh::Bounds query = tree_.local(region);
    tree_.walk([&](std::uint32_t index) {
        if (!tree_.node(index).bounds.overlaps(query)) return false;
        for (std::uint32_t slot = tree_.node(index).first; tree_.is_leaf(index) && slot < tree_.end_slot(index);
             ++slot) {
            const Bvh::Bounds& bounds = tree_.slot_bounds(slot);
            if (!bounds.overlaps(query)) continue;
            const Vec3f share = (lesser(bounds.max, query.max) - greater(bounds.min, query.min) + 1.0F) /
                                (bounds.max - bounds.min + 1.0F);
            const FramedTriangle& t = triangles_[places_[slot]];
            load.first += share.x * share.y * share.z * 0.5F * t.height * t.diameter();
            load.second += share.x * share.y * share.z;
        }
        return true;
    });
    return load;
}

}  // namespace kiln
