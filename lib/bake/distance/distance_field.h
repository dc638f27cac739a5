#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bake/distance/engine.h"
#include "bake/triangles.h"

namespace kiln {

/// A box of samples, `stride` voxels apart, and how far from them triangles matter.
struct DistanceRequest {
    IndexBox box;
    int stride = 1;
    int band = 0;  ///< In voxels; 0 for no limit.
    /// A bit for each sample, set where it is inside. Without these, veiled triangles do not count.
    const std::uint64_t* inside = nullptr;
    bool only_sheets = false;

    Box region() const { return {Vec3(box.begin) * (1.0 * stride), Vec3(box.end - std::int64_t{1}) * (1.0 * stride)}; }
};

enum class FaceKind : std::uint8_t {
    kPlain,
    kSheet,   ///< Can be asked for apart from the rest.
    kVeiled,  ///< Counts only for samples outside.
};

/// Exact squared distances from lattice positions to triangles, all in voxels. Safe from many threads.
class DistanceField {
public:
    /// None of `faces` may be much larger than a cell of surface/cells.h. `tree` is over them. Samples and
    /// triangles lie within 2^22 voxels of `base`.
    DistanceField(const Triangles& faces, Bvh tree, const Index3& base,
                  const std::function<FaceKind(std::size_t)>& kind_of = {});

    /// x fastest. Samples beyond the band get some value beyond it.
    void dense(const DistanceEngine& engine, const DistanceRequest& request, std::span<float> out) const;

    /// Of a request for whole bricks, those within reach of a triangle, in any order. Other slots are `kOutside`.
    void bricks(const DistanceEngine& engine, const DistanceRequest& request, BrickSet& out) const;

    /// A hash of the triangles that decide the answer to `request`.
    std::uint64_t fingerprint(const DistanceRequest& request) const;

    /// The same, where their order matters too; empty where there are none.
    std::optional<std::uint64_t> ordered_fingerprint(const DistanceRequest& request) const;

    /// The area, in voxels, of the triangles' parts within `region`, roughly, and their number.
    std::pair<double, double> load_within(const Box& region) const;

    /// The veiled ones come last.
    std::span<const FramedTriangle> triangles() const { return triangles_; }
    const Index3& base() const { return base_; }
    bool has_veiled() const { return first_veiled_ < count_; }

    /// Finds the triangles that may be nearest to a sample, and keeps their list in `candidates`.
    /// Gives up, returning false, once there are more than `most`.
    bool prepare(const DistanceRequest& request, std::size_t most, std::vector<std::uint32_t>& candidates,
                 DistanceJob& job) const;

private:
    class Rivals;

    template <class Run>
    void for_each_job(const DistanceRequest& request, const IndexBox& box, DistanceEngine::Appetite appetite,
                      const Run& run) const;

    std::uint64_t print_of(std::uint32_t first_slot, std::uint32_t end_slot) const {
        return prints_[end_slot] - prints_[first_slot];
    }

    Bvh tree_;
    Index3 base_;
    std::size_t count_;
    std::uint32_t first_veiled_ = 0;
    RawVector<FaceKind> kinds_;        ///< For each slot of the tree.
    RawVector<std::uint32_t> places_;  ///< For each slot, its triangle.
    RawVector<std::uint64_t> prints_;  ///< The sum of the hashes of the triangles before each slot.
    RawVector<FramedTriangle> triangles_;
    struct Below {
        float extent;  ///< The size of the largest triangle.
        bool sheets;
    };
    RawVector<Below> below_;  ///< For each node.
};

}  // namespace kiln
