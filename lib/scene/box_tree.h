#pragma once

#include <bit>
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

    /// Calls `visit(index)`, the nearest first, for each shape whose value in `region` may be `limit` or less.
    /// A branch of nothing but primitives is first offered to `visit_pack`, which says whether it took them.
    /// Both lower `limit`, which is never negative.
    template <class Visit, class VisitPack>
    void search(const Box& region, const double& limit, Visit&& visit, VisitPack&& visit_pack) const {
        const auto box_gaps = combine_kernels().box_gaps;
        const auto descend = [&](this const auto& self, const Branch& branch) -> void {
            if (branch.pack != nullptr && visit_pack(*branch.pack)) return;
            std::array<double, kLanes> gaps;
            const unsigned bits = box_gaps(branch.boxes, region, limit * limit, gaps.data());
            unsigned left = bits & ((1U << branch.count) - 1);
            for (unsigned next = left & (bits >> kLanes); next != 0; next = left) {
                const int slot = std::countr_zero(next);
                left &= ~(1U << slot);
                if (gaps[slot] > limit * limit) continue;
                const std::uint32_t child = branch.children[slot];
                if ((child & kLeaf) != 0)
                    visit(child & ~kLeaf);
                else
                    self(branches_[child]);
            }
        };
        descend(branches_.front());
    }

private:
    static constexpr std::uint32_t kLeaf = 1U << 31;

    struct Branch {
        BoxPack boxes;
        std::array<std::uint32_t, kLanes> children;  ///< Branches, or shapes with `kLeaf` set.
        int count;
        std::shared_ptr<const PrimitivePack> pack;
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
