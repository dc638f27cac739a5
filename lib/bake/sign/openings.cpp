#include "bake/sign/openings.h"

#include <cmath>
#include <numbers>

#include "core/bricks.h"
#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bake/sign/openings.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

#include "bake/lanes-inl.h"

#include "bake/sign/solid_angle-inl.h"

using Row = hn::CappedTag<double, 8>;
using RowLanes = hn::Vec<Row>;

// How many of its radii away a dipole stands for its caps, and how many block sides away a field counts as linear.
constexpr double kDipoleRadii = 3;
constexpr double kRoughDipoleRadii = 1.4;
constexpr double kSmoothSides = 0.6;
// A winding number that is not worth resolving.
constexpr double kFaint = 2e-4;

/// A cube of a tile, with the winding number of all caps that are smooth over it.
struct Block {
    glm::ivec3 first;
    int side;
    alignas(64) double corners[8];
};

/// What is not yet in a block's corners.
struct Unresolved {
    std::vector<std::uint32_t> nodes;
    std::vector<std::uint32_t> near;  ///< Caps with an edge close by.
    std::vector<std::uint32_t> cuts;  ///< Caps whose middle passes through: only their jump is left out.
    double most = 0;                  ///< The most that `nodes` and `near` add to or take from the winding number.
};

double most_winding(double area, double gap) { return gap > 0 ? area / (4 * std::numbers::pi * gap * gap) : 1; }

double interpolate(const double (&corners)[8], double x, double y, double z) {
    const auto mix = [](double a, double b, double share) { return a + (b - a) * share; };
    return mix(mix(mix(corners[0], corners[1], x), mix(corners[2], corners[3], x), y),
               mix(mix(corners[4], corners[5], x), mix(corners[6], corners[7], x), y), z);
}

class TileMarker {
public:
    TileMarker(const Openings& openings, const Index3& tile, double threshold,
               const std::function<const TileBits&(int)>& at_least, TileBits& inside)
        : openings_(openings), origin_(box_of_tile(tile).min), at_least_(at_least), inside_(inside) {
        levels_[0].nodes.assign(openings.dipoles.empty() ? 0 : 1, 0);
        Block whole{glm::ivec3(0), kTileSide, {}};
        std::ranges::fill(whole.corners, threshold);
        visit(whole, 0);
    }

private:
    using Levels = std::array<Unresolved, 5>;
    static Levels& thread_levels() {
        thread_local Levels levels;
        return levels;
    }

    /// Relative to the first sample of a block, so that far levels lose no precision.
    Vec3 relative(const Vec3& point, const Block& block) const {
        return point - (origin_ + Vec3(block.first)) - kNudge;
    }
    Corners cap_beside(std::uint32_t slot, const Block& block) const {
        const Corners& cap = openings_.caps[slot];
        return {relative(cap[0], block), relative(cap[1], block), relative(cap[2], block)};
    }

    template <class Term>
    static HWY_INLINE void add_to_corners(Block& block, const Term& term) {
        alignas(64) static constexpr double kUnit[3][8] = {
            {0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}};
        const Row d;
        const RowLanes side = Set(d, block.side);
        for (std::size_t i = 0; i < 8; i += Lanes(d)) {
            const Place<RowLanes> at{Load(d, kUnit[0] + i) * side, Load(d, kUnit[1] + i) * side,
                                     Load(d, kUnit[2] + i) * side};
            Store(Load(d, block.corners + i) + term(at), d, block.corners + i);
        }
    }

    /// How far a cap's plane is in front of the block's centre, as a share of the most at which it touches the block.
    static double plane_offset(const Corners& cap, const Block& block) {
        const Vec3 normal = area_vector_of(cap);
        const double half = 0.5 * block.side;
        return glm::dot(normal, cap[0] - half) /
               ((half + 1e-3) * (std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z)));
    }

    void sort_cap(std::uint32_t slot, Block& block, Unresolved& left) const {
        const Corners cap = cap_beside(slot, block);
        const Vec3 centre(0.5 * block.side);
        const double clearance = (0.87 + kSmoothSides * openings_.strictness) * block.side;
        const Vec3 normal = area_vector_of(cap);
        bool over = true;
        double to_edge = kInfinity;
        double longest = 0;
        for (int i = 0; i < 3; ++i) {
            const Vec3 edge = cap[(i + 1) % 3] - cap[i];
            const Vec3 way = centre - closest_on_segment(cap[i], cap[(i + 1) % 3], centre);
            to_edge = std::min(to_edge, glm::dot(way, way));
            longest = std::max(longest, glm::dot(edge, edge));
            over = over && glm::dot(glm::cross(edge, centre - cap[i]), normal) > 0;
        }
        if (to_edge < clearance * clearance) {
            const double area = glm::length(normal);
            const double gap =
                (over ? std::abs(glm::dot(normal, cap[0] - centre)) / area : std::sqrt(to_edge)) - 0.87 * block.side;
            // Less than an endless strip of its width, too.
            left.most +=
                gap > 0 ? std::min(most_winding(area, gap), area / (std::numbers::pi * std::sqrt(longest) * gap)) : 1;
            return left.near.push_back(slot);
        }
        add_to_corners(block, [&](const auto& at) HWY_ATTR { return triangle_winding(Row(), cap, normal, at); });
        if (!over || std::abs(plane_offset(cap, block)) > 1) return;
        add_to_corners(block, [&](const auto& at) HWY_ATTR { return Neg(plane_jump(Row(), cap, normal, at)); });
        left.cuts.push_back(slot);
    }

    void sort_node(std::uint32_t index, Block& block, Unresolved& left) const {
        const Openings::Dipole& dipole = openings_.dipoles[index];
        const Vec3 centre = relative(dipole.centre, block);
        const double distance =
            glm::length(greater(Vec3(0), greater(-centre, centre - static_cast<double>(block.side))));
        const double gap = distance - dipole.radius;
        const double strictness = openings_.strictness;
        const bool faint = most_winding(dipole.area, gap) * strictness < kFaint;
        if (faint || (distance > kDipoleRadii * strictness * dipole.radius &&
                      gap > 2 * kSmoothSides * strictness * block.side)) {
            add_to_corners(
                block, [&](const auto& at) HWY_ATTR { return dipole_winding(Row(), centre, dipole.area_vector, at); });
        } else if (block.side > kBrickSide && dipole.radius < 0.25 * block.side) {
            left.nodes.push_back(index);
            left.most += most_winding(dipole.area, gap);
        } else if (openings_.tree.is_leaf(index)) {
            for (std::uint32_t slot = openings_.tree.node(index).first; slot < openings_.tree.end_slot(index); ++slot)
                sort_cap(slot, block, left);
        } else {
            sort_node(index + 1, block, left);
            sort_node(openings_.tree.second_child(index), block, left);
        }
    }

    void visit(Block& block, int depth) {
        if (inside_.all_set(block.first, block.side)) return;
        const Unresolved& given = levels_[depth];
        Unresolved& left = levels_[depth + 1];
        left.nodes.clear(), left.near.clear(), left.cuts.clear();
        left.most = 0;
        for (const std::uint32_t index : given.nodes) sort_node(index, block, left);
        for (const std::uint32_t slot : given.near) sort_cap(slot, block, left);
        for (const std::uint32_t slot : given.cuts) {
            const double offset = plane_offset(cap_beside(slot, block), block);
            if (std::abs(offset) <= 1)
                left.cuts.push_back(slot);
            else
                for (double& corner : block.corners) corner += offset > 0 ? 0.5 : -0.5;
        }

        const auto [low, high] = std::ranges::minmax(block.corners);
        if (left.cuts.empty() && std::floor(low - left.most) == std::floor(high + left.most)) {
            const TileBits& enough = at_least_(static_cast<int>(std::floor(low)) + 1);
            TileBits::for_each_row(block.first, block.side,
                                   [&](int row, std::uint64_t mask) { inside_.rows[row] |= enough.rows[row] & mask; });
            return;
        }
        if (block.side == kBrickSide) return mark_samples(block, left);
        for (int child = 0; child < 8; ++child) {
            const auto bits = [](int corner) { return glm::ivec3(corner & 1, corner >> 1 & 1, corner >> 2); };
            Block part{block.first + bits(child) * (block.side / 2), block.side / 2, {}};
            for (int corner = 0; corner < 8; ++corner) {
                const Vec3 at = 0.5 * Vec3(bits(child) + bits(corner));
                part.corners[corner] = interpolate(block.corners, at.x, at.y, at.z);
            }
            visit(part, depth + 1);
        }
    }

    template <class Term>
    static HWY_INLINE void add_to_samples(double* values, const Term& term) {
        const Row d;
        for (int row = 0; row < 64; ++row)
            for (std::size_t x = 0; x < 8; x += Lanes(d)) {
                const Place<RowLanes> at{Iota(d, x), Set(d, row & 7), Set(d, row >> 3)};
                Store(Load(d, values + 8 * row + x) + term(at), d, values + 8 * row + x);
            }
    }

    void mark_samples(const Block& block, const Unresolved& left) {
        const Row d;
        alignas(64) double values[kBrickSamples] = {};
        add_to_samples(values, [&](const auto& at) HWY_ATTR {
            const auto mix = [&](RowLanes a, RowLanes b, RowLanes step)
                                 HWY_ATTR { return a + (b - a) * step * Set(d, 1.0 / kBrickSide); };
            const auto edge = [&](int i) HWY_ATTR {
                return mix(Set(d, block.corners[i]), Set(d, block.corners[i + 1]), at.x);
            };
            return mix(mix(edge(0), edge(2), at.y), mix(edge(4), edge(6), at.y), at.z);
        });
        for (const std::uint32_t slot : left.cuts) {
            const Corners cap = cap_beside(slot, block);
            add_to_samples(values, [&, normal = area_vector_of(cap)](const auto& at)
                                       HWY_ATTR { return plane_jump(d, cap, normal, at); });
        }
        for (const std::uint32_t slot : left.near) {
            const Corners cap = cap_beside(slot, block);
            add_to_samples(values, [&, normal = area_vector_of(cap)](const auto& at)
                                       HWY_ATTR { return triangle_winding(d, cap, normal, at); });
        }

        RowLanes low = Load(d, values);
        RowLanes high = low;
        for (std::size_t i = 0; i < kBrickSamples; i += Lanes(d))
            low = Min(low, Load(d, values + i)), high = Max(high, Load(d, values + i));
        const int last = static_cast<int>(std::floor(GetLane(MaxOfLanes(d, high)))) + 1;
        for (int count = static_cast<int>(std::floor(GetLane(MinOfLanes(d, low)))) + 1; count <= last; ++count) {
            const TileBits& enough = at_least_(count);
            const double* value = values;
            TileBits::for_each_row(block.first, kBrickSide, [&](int row, std::uint64_t) HWY_ATTR {
                std::uint64_t suffices = 0;
                for (std::size_t x = 0; x < 8; x += Lanes(d))
                    suffices |= bits_of(d, Load(d, value + x) < Set(d, count)) << x;
                inside_.rows[row] |= enough.rows[row] & suffices << block.first.x;
                value += 8;
            });
        }
    }

    const Openings& openings_;
    Vec3 origin_;
    const std::function<const TileBits&(int)>& at_least_;
    TileBits& inside_;
    Levels& levels_ = thread_levels();
};

void mark_tile(const Openings& openings, const Index3& tile, double threshold,
               const std::function<const TileBits&(int)>& at_least, TileBits& inside) {
    const TileMarker marker(openings, tile, threshold, at_least, inside);
}

double winding_at_point(const Openings& openings, const Vec3& point) {
    const hn::CappedTag<double, 1> d;
    const Place<decltype(Zero(d))> at{Set(d, kNudge.x), Set(d, kNudge.y), Set(d, kNudge.z)};
    const Bvh& tree = openings.tree;
    auto sum = Zero(d);
    for (std::uint32_t index = 0; index < tree.node_count();) {
        const Openings::Dipole& dipole = openings.dipoles[index];
        const Vec3 centre = dipole.centre - point;
        const double reach = kRoughDipoleRadii * dipole.radius;
        const bool far = glm::dot(centre, centre) > reach * reach;
        if (far) {
            sum += dipole_winding(d, centre, dipole.area_vector, at);
        } else if (tree.is_leaf(index)) {
            for (std::uint32_t slot = tree.node(index).first; slot < tree.end_slot(index); ++slot) {
                const Corners cap{openings.caps[slot][0] - point, openings.caps[slot][1] - point,
                                  openings.caps[slot][2] - point};
                sum += triangle_winding(d, cap, area_vector_of(cap), at);
            }
        }
        index = far ? tree.node(index).skip : index + 1;
    }
    return GetLane(sum);
}

}  // namespace
}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

Openings::Openings(const std::vector<Corners>& triangles, double how_strict)
    : strictness(how_strict),
      hash(hash_bytes(std::as_bytes(std::span(triangles)))),
      tree(triangles.size(), [&](std::size_t i) { return box_of(triangles[i]); }),
      caps(triangles.size()) {
    dipoles = tree.summarize(
        [&](std::uint32_t slot) {
            const Corners& cap = caps[slot] = triangles[tree.item(slot)];
            return Dipole{centroid_of(cap), area_vector_of(cap), area_of(cap), 0};
        },
        [](const Dipole& a, const Dipole& b) {
            return Dipole{a.centre + (b.centre - a.centre) * (b.area / (a.area + b.area)),
                          a.area_vector + b.area_vector, a.area + b.area, 0};
        });
    for (std::uint32_t index = 0; index < tree.node_count(); ++index) {
        const Box box = tree.world(tree.node(index).bounds);
        dipoles[index].radius = glm::length(greater(box.max - dipoles[index].centre, dipoles[index].centre - box.min));
    }
}

double Openings::winding_at(const Vec3& point) const { return KILN_SIMD_DISPATCH(winding_at_point)(*this, point); }

void Openings::mark(const Index3& tile, double threshold, const std::function<const TileBits&(int)>& at_least,
                    TileBits& inside) const {
    KILN_SIMD_DISPATCH(mark_tile)(*this, tile, threshold, at_least, inside);
}

}  // namespace kiln
#endif
