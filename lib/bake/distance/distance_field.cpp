#include "bake/distance/distance_field.h"

#include <bit>
#include <limits>

#include "core/hash.h"
#include "core/parallel.h"

namespace kiln {
namespace {

#include "bake/float_lanes-inl.h"

#include "bake/distance/geometry-inl.h"

// The kernel keeps 128 bytes for each candidate; past this many, smaller boxes stay in the cache.
constexpr std::size_t kMostCandidates = 24000;
// In voxels; far above the rounding of a distance near the surface.
constexpr float kBandMargin = 0.01F;

float limit_of(const DistanceRequest& request) { return request.band > 0 ? request.band + kBandMargin : 0; }

Point<float> point_of(const Vec3f& v) { return {v.x, v.y, v.z}; }

}  // namespace

DistanceField::DistanceField(const Mesh& mesh, Bvh tree, const Index3& base,
                             const std::function<bool(std::size_t)>& veiled)
    : tree_(std::move(tree)),
      base_(base),
      count_(mesh.faces.size()),
      places_(count_),
      triangles_(std::make_unique_for_overwrite<FramedTriangle[]>(count_)) {
    std::vector<std::uint32_t> veiled_slots;
    for (std::uint32_t slot = 0; slot < count_; ++slot) {
        if (veiled && veiled(tree_.item(slot))) {
            veiled_slots.push_back(slot);
        } else {
            places_[slot] = first_veiled_++;
        }
    }
    for (std::size_t i = 0; i < veiled_slots.size(); ++i) places_[veiled_slots[i]] = first_veiled_ + i;
    extents_ = tree_.summarize(
        [&](std::uint32_t slot) {
            const FramedTriangle& framed = triangles_[places_[slot]] =
                frame_triangle(mesh.corners(mesh.faces[tree_.item(slot)]), base);
            return framed.left.base + framed.right.base;
        },
        [](float a, float b) { return std::max(a, b); });
}

/// Calls `visit(leaf, may_win)`, for as long as it returns true, with each leaf that may hold the nearest triangle to
/// a sample. `may_win(bounds)` is the test that the leaf has passed.
template <class Visit>
void DistanceField::for_each_rival(const DistanceRequest& request, const Visit& visit) const {
    const Box region = request.region();
    if (count_ == 0) return;
    const Bvh::Bounds reach = tree_.local(region.grown(limit_of(request)));
    const Vec3 centre = region.centre();

    // Within a band, reach alone leaves few triangles.
    Vec3f winner(0);
    float least = std::numeric_limits<float>::infinity();
    if (request.band == 0) {
        tree_.nearest(centre, [&](std::uint32_t slot) {
            if (places_[slot] >= first_veiled_) return least;
            const Vec3f way = way_from(triangles_[places_[slot]], centre - Vec3(base_));
            if (glm::dot(way, way) < least) winner = way, least = glm::dot(way, way);
            return least;
        });
    }
    const auto test =
        Cull<float>::make(FloatTag(), point_of(0.5 * region.size()), point_of(winner), least, extents_[0]);
    const auto may_win = [&](const Bvh::Bounds& bounds) {
        if (request.band > 0) return bounds.overlaps(reach);
        // A box is convex too, and no nearer than what it holds.
        const Vec3f way = centre - tree_.world(bounds).closest(centre);
        return test.keeps(FloatTag(), point_of(way), glm::dot(way, way));
    };
    bool wanted = true;
    tree_.walk([&](std::uint32_t index) {
        if (!wanted || !may_win(tree_.node(index).bounds)) return false;
        if (tree_.is_leaf(index)) wanted = visit(index, may_win);
        return true;
    });
}

bool DistanceField::prepare(const DistanceRequest& request, std::size_t most, std::vector<std::uint32_t>& candidates,
                            DistanceJob& job) const {
    job = {triangles_.get(),
           {},
           first_veiled_,
           nullptr,
           0,
           limit_of(request),
           Vec3f(request.region().min - Vec3(base_)),
           static_cast<float>(request.stride),
           request.box.size()};
    thread_local std::vector<std::uint32_t> veiled;
    veiled.clear();
    candidates.clear();
    for_each_rival(request, [&](std::uint32_t leaf, const auto& /*may_win*/) {
        job.extent = std::max(job.extent, extents_[leaf]);
        for (std::uint32_t slot = tree_.node(leaf).first; slot < tree_.end_slot(leaf); ++slot)
            (places_[slot] < first_veiled_ ? candidates : veiled).push_back(places_[slot]);
        return candidates.size() <= most;
    });
    const bool whole = candidates.size() <= most;
    if (request.inside) candidates.insert(candidates.end(), veiled.begin(), veiled.end());
    const std::size_t count = candidates.size();
    candidates.resize(count + 16);
    job.candidates = {candidates.data(), count};
    return whole;
}

/// Calls `run(box, job)` for boxes that make up the request, cut at multiples of `grain` samples.
template <class Run>
void DistanceField::for_each_job(const DistanceRequest& request, int grain, const Run& run) const {
    thread_local std::vector<std::uint32_t> candidates;
    const Index3 size = request.box.size();
    const auto side = static_cast<std::uint64_t>(std::max({size.x, size.y, size.z}));
    const bool divisible = side >= 2U * grain;
    DistanceJob job;
    if (prepare(request, divisible ? kMostCandidates : count_, candidates, job)) {
        const InsideTest inside = [&](const glm::ivec3& at) { return request.inside(request.box.begin + Index3(at)); };
        job.inside = &inside;
        return run(request.box, job);
    }

    const auto half = static_cast<std::int64_t>(std::bit_floor(side - 2));
    for_each_index({Index3(0), Index3(2)}, [&](const Index3& high) {
        DistanceRequest part = request;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t cut = size[axis] > half + 1 ? request.box.begin[axis] + half : request.box.end[axis];
            (high[axis] != 0 ? part.box.begin : part.box.end)[axis] = cut;
        }
        if (!part.box.empty()) for_each_job(part, grain, run);
    });
}

void DistanceField::dense(const DistanceRequest& request, std::span<float> out) const {
    if (request.band > 0) std::ranges::fill(out, std::numeric_limits<float>::infinity());
    const Index3 size = request.box.size();
    for_each_job(request, 4, [&](const IndexBox& box, const DistanceJob& job) {
        squared_distances(job, &out[request.box.offset(box.begin)], size.x, size.x * size.y);
    });
}

void DistanceField::bricks(const DistanceRequest& request, BrickSet& out) const {
    out.box = request.box.blocks(kBrickSide);
    out.slots.assign(out.box.count(), BrickSet::kOutside);
    out.bricks.clear();
    for_each_job(request, kBrickSide, [&](const IndexBox& samples, const DistanceJob& job) {
        squared_distances(job, floor_div(samples.begin, kBrickSide), out);
    });
}

std::uint64_t DistanceField::fingerprint(const DistanceRequest& request) const {
    // A sum, so that neither the order of the triangles nor the shape of the tree matters.
    std::uint64_t sum =
        hash_value(std::array{request.box.begin, request.box.end, Index3(request.stride, request.band, 0)});
    for_each_rival(request, [&](std::uint32_t leaf, const auto& may_win) {
        for (std::uint32_t slot = tree_.node(leaf).first; slot < tree_.end_slot(leaf); ++slot) {
            if (!may_win(tree_.slot_bounds(slot))) continue;
            FramedTriangle triangle = triangles_[places_[slot]];
            const Vec3f shift(base_ - request.box.begin * std::int64_t{request.stride});
            triangle.anchor_x += shift.x, triangle.anchor_y += shift.y, triangle.anchor_z += shift.z;
            sum += hash_value(triangle, places_[slot] < first_veiled_ ? 0 : 1);
        }
        return true;
    });
    return sum;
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
            load.first += share.x * share.y * share.z * 0.5F * t.height * (t.left.base + t.right.base);
            load.second += share.x * share.y * share.z;
        }
        return true;
    });
    return load;
}

}  // namespace kiln
