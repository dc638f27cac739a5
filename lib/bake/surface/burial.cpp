#include "bake/surface/burial.h"

#include <atomic>

#include "bake/surface/cells.h"
#include "bake/surface/face_cutter.h"
#include "mesh/topology/disjoint_sets.h"

namespace kiln {
namespace {

constexpr std::uint32_t kSeveralParts = 0xFFFFFFFF;
constexpr std::uint32_t kSpecks = 0xFFFFFFFE;
constexpr float kReach = 4 * kGap;
// The boxes of long diagonal slivers all overlap, so finding where thousands cross is quadratic. Those narrower than
// this many voxels, with more faces than this around them, are left whole and counted.
constexpr double kHairlineWidth = 0.25;
constexpr std::size_t kMostNearHairlines = 2000;

bool share_a_vertex(const Face& a, const Face& b) { return std::ranges::find_first_of(a, b) != a.end(); }

Bvh::Bounds with_reach(const Bvh::Bounds& bounds) { return {bounds.min - kReach, bounds.max + kReach}; }

class Burial {
public:
    Burial(const Shell& shell, const std::vector<Role>& roles, const Interior& interior, const Box& baked)
        : shell_(shell), roles_(roles), interior_(interior), baked_(baked), touched_(shell.real_faces) {
        surface.mesh = &shell.mesh;
        surface.covers.assign(shell.real_faces, Cover::kExposed);
        lone_part_ = shell.tree.summarize(
            [&](std::uint32_t slot) {
                const std::uint32_t part = shell.part_of[shell.tree.item(slot)];
                return roles[part].speck ? kSpecks : roles[part].overlaps_itself ? kSeveralParts : part;
            },
            [](std::uint32_t a, std::uint32_t b) {
                return a == b || b == kSpecks ? a : a == kSpecks ? b : kSeveralParts;
            });
        surface.pieces = parallel_collect<Piece>(shell.tree.node_count(), 16, [&](std::size_t index, auto& out) {
            if (shell.tree.is_leaf(index) && lone_part_[index] != kSpecks) cut_touched_faces(index, out);
        });
        cover_specks();
        cover_untouched_faces();
        surface.uncut_faces = uncut_;
    }

    Surface surface;

private:
    FaceCutter cutter_for(std::uint32_t face) const {
        const Role& role = roles_[shell_.part_of[face]];
        return {shell_, interior_, face, role.solid && !role.sheet};
    }

    /// Whether the face can be where a solid begins.
    bool bounds_solid(std::uint32_t face) const {
        const Role& role = roles_[shell_.part_of[face]];
        return !role.speck && (role.solid || (role.summed && !shell_.is_cap(face)));
    }

    bool all_hairlines(std::uint32_t leaf) const {
        for (std::uint32_t slot = shell_.tree.node(leaf).first; slot < shell_.tree.end_slot(leaf); ++slot) {
            const Corners face = shell_.corners(shell_.tree.item(slot));
            if (2 * area_of(face) > kHairlineWidth * max_component(box_of(face).size())) return false;
        }
        return true;
    }

    void cut_touched_faces(std::uint32_t leaf, std::vector<Piece>& pieces) {
        const Bvh& tree = shell_.tree;
        thread_local std::vector<std::uint32_t> nearby;
        nearby.clear();
        const Bvh::Bounds around = with_reach(tree.node(leaf).bounds);
        const std::size_t most = all_hairlines(leaf) ? kMostNearHairlines : shell_.mesh.faces.size();
        tree.walk([&](std::uint32_t index) {
            if (!tree.node(index).bounds.overlaps(around) || lone_part_[index] == kSpecks || nearby.size() > most)
                return false;
            if (lone_part_[index] == lone_part_[leaf] && lone_part_[leaf] != kSeveralParts) return false;
            if (tree.is_leaf(index))
                for (std::uint32_t slot = tree.node(index).first; slot < tree.end_slot(index); ++slot)
                    if (tree.slot_bounds(slot).overlaps(around) && bounds_solid(tree.item(slot)))
                        nearby.push_back(slot);
            return true;
        });

        for (std::uint32_t slot = tree.node(leaf).first; slot < tree.end_slot(leaf) && !nearby.empty(); ++slot) {
            const std::uint32_t face = tree.item(slot);
            const std::uint32_t part = shell_.part_of[face];
            if (face >= shell_.real_faces || roles_[part].speck) continue;
            const auto leave_uncut = [&] {
                touched_[face] = 1;
                ++uncut_;
                surface.covers[face] = exposed_in_cells(shell_.corners(face), face, baked_, pieces);
            };
            if (nearby.size() > most) {
                leave_uncut();
                continue;
            }
            const Bvh::Bounds bounds = with_reach(tree.slot_bounds(slot));
            std::optional<FaceCutter> cutter;
            for (const std::uint32_t other_slot : nearby) {
                if (!tree.slot_bounds(other_slot).overlaps(bounds)) continue;
                const std::uint32_t other = tree.item(other_slot);
                if (shell_.part_of[other] == part && (!roles_[part].overlaps_itself || other == face)) continue;
                if (!cutter) cutter.emplace(cutter_for(face));
                const bool neighbours =
                    shell_.part_of[other] == part && share_a_vertex(shell_.mesh.faces[face], shell_.mesh.faces[other]);
                if (cutter->meet(shell_.corners(other), roles_[shell_.part_of[other]].summed) &&
                    (!neighbours || cutter->is_cut()))
                    touched_[face] = 1;
                if (cutter->is_crowded()) break;
            }
            if (touched_[face] == 0) continue;
            if (cutter->is_tangled()) {
                leave_uncut();
            } else {
                surface.covers[face] = cutter->cut(baked_, pieces);
            }
        }
    }

    /// A speck is buried whole, where solid lies all around it, or not at all.
    void cover_specks() {
        std::vector<Cover> covers(roles_.size(), Cover::kSideless);
        surface.specks = parallel_collect<Box>(roles_.size(), 64, [&](std::size_t part, auto& out) {
            if (!roles_[part].speck) return;
            const Box around = roles_[part].box.grown(0.25);
            bool deep = true;
            bool sure = true;
            for_each_index({Index3(0), Index3(2)}, [&](const Vec3& corner) {
                const Vec3 point = around.min + corner * around.size();
                sure = sure && interior_.solid_part_at(point) == Interior::Within::kClosedSolid;
                deep = deep && (sure || interior_.contains(point));
            });
            if (deep)
                covers[part] = sure ? Cover::kBuried : Cover::kVeiled;
            else
                out.push_back(roles_[part].box);
        });
        for (std::size_t face = 0; face < shell_.real_faces; ++face)
            if (roles_[shell_.part_of[face]].speck)
                touched_[face] = 1, surface.covers[face] = covers[shell_.part_of[face]];
    }

    /// Untouched faces that hang together have one cover, so a few probes clear most of a level.
    void cover_untouched_faces() {
        DisjointSets joined(shell_.mesh.vertices.size());
        for (std::uint32_t face = 0; face < shell_.real_faces; ++face) {
            const auto [a, b, c] = shell_.mesh.faces[face];
            if (touched_[face] == 0) joined.join(a, b), joined.join(a, c);
        }
        const DisjointSets::Numbering regions = joined.numbered();
        const auto region_of = [&](std::size_t face) { return regions.set_of[shell_.mesh.faces[face][0]]; };

        constexpr std::uint32_t kFacesToAProbe = 256;
        std::vector<std::uint32_t> seen(regions.count);
        std::vector<std::uint32_t> probed;
        for (std::uint32_t face = 0; face < shell_.real_faces; ++face)
            if (touched_[face] == 0 && seen[region_of(face)]++ % kFacesToAProbe == 0) probed.push_back(face);
        std::vector<std::atomic<bool>> suspect(regions.count);
        parallel_each(probed.size(), 64, [&](std::size_t i) {
            const Corners corners = shell_.corners(probed[i]);
            if (interior_.contains(centroid_of(corners) + kGap * normal_of(corners)))
                suspect[region_of(probed[i])] = true;
        });

        const auto pieces = parallel_collect<Piece>(shell_.real_faces, 512, [&](std::size_t face, auto& out) {
            if (touched_[face] != 0) return;
            surface.covers[face] = suspect[region_of(face)] ? cutter_for(face).cut(baked_, out)
                                                            : exposed_in_cells(shell_.corners(face), face, baked_, out);
        });
        surface.pieces.insert(surface.pieces.end(), pieces.begin(), pieces.end());
    }

    const Shell& shell_;
    const std::vector<Role>& roles_;
    const Interior& interior_;
    Box baked_;
    std::atomic<std::size_t> uncut_ = 0;
    std::vector<std::uint8_t> touched_;
    RawVector<std::uint32_t> lone_part_;  ///< For each node, the one part below it, if that cannot bury itself.
};

}  // namespace

Surface find_covers(const Shell& shell, const std::vector<Role>& roles, const Interior& interior, const Box& baked) {
    if (roles.size() == 1 && !roles[0].overlaps_itself && !roles[0].speck)
        return whole_surface(shell.mesh, shell.real_faces, baked);
    return std::move(Burial(shell, roles, interior, baked).surface);
}

}  // namespace kiln
