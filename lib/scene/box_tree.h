#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scene/kernels.h"

namespace kiln::scene {

/// A hierarchy over the reach of many shapes, eight boxes to a branch.
class BoxTree {
public:
    explicit BoxTree(std::span<const Shape> shapes);

    /// The usual width of a group of neighbouring shapes.
    double spacing() const { return spacing_; }

    /// Calls `visit(index)`, nearest first, for each shape whose value in `region` may be `limit` or less.
    /// `visit` lowers `limit`, which is never negative.
    template <class Visit>
    void search(const Box& region, const double& limit, Visit&& visit, std::uint32_t at = 0) const {
        const Branch& branch = branches_[at];
        std::array<double, kLanes> gaps;
        combine_kernels().box_gaps(branch.boxes, region, gaps.data());
        for (int left = branch.count; left > 0; --left) {
            int nearest = 0;
            double gap = gaps[0];
            for (int slot = 1; slot < kLanes; ++slot) {
                nearest = gaps[slot] < gap ? slot : nearest;
                gap = std::min(gap, gaps[slot]);
            }
            if (!(gap <= limit * limit) || gap == kInfinity) return;
            gaps[nearest] = kInfinity;
            const std::uint32_t child = branch.children[nearest];
            if ((child & kLeaf) != 0)
                visit(child & ~kLeaf);
            else
                search(region, limit, visit, child);
        }
    }

private:
    static constexpr std::uint32_t kLeaf = 1U << 31;

    struct Branch {
        BoxPack boxes;
        std::array<std::uint32_t, kLanes> children;  ///< Branches, or shapes with `kLeaf` set.
        int count;
    };

    struct Item {
        Vec3 centre;
        std::uint32_t index;
    };

    /// Adds a branch over `items`, and returns their joint extent.
    Extent build(std::span<Item> items, std::span<const Shape> shapes, std::vector<double>& widths);

    std::vector<Branch> branches_;
    double spacing_ = 0;
};

}  // namespace kiln::scene
