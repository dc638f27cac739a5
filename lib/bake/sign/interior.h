#pragma once

#include <functional>
#include <vector>

#include "bake/sign/beam.h"
#include "bake/sign/openings.h"
#include "bake/sign/roles.h"

namespace kiln {

/// The openings of the parts for which `counts(part)` is true.
Openings openings_of(const Shell& shell, const std::function<bool(std::uint32_t)>& counts, double strictness);

/// Finds the solid parts around a point with a ray no longer than their boxes.
class SolidParts {
public:
    SolidParts(const Shell& shell, const std::vector<Role>& roles);

    void for_each_enclosing(const Vec3& point, const std::function<void(std::uint32_t)>& visit) const;

private:
    const Shell& shell_;
    std::vector<std::uint32_t> parts_;
    std::vector<Box> boxes_;
    Bvh tree_;
};

/// What is inside, before walls are thickened: the union of a few layers, each a set of parts whose winding number
/// is over a threshold. Safe from many threads.
class Interior {
public:
    /// The rules for levels.
    Interior(const Shell& shell, const std::vector<Role>& roles);
    /// The plain generalized winding number of the whole shell.
    explicit Interior(const Shell& shell);

    /// Questions about single points, for levels only.
    enum class Within { kNone, kOpenSolid, kClosedSolid };
    Within solid_part_at(const Vec3& point) const;
    bool in_summed_parts(const Vec3& point) const;
    bool contains(const Vec3& point) const { return solid_part_at(point) != Within::kNone || in_summed_parts(point); }

    Beam beam(std::int64_t tile_y, std::int64_t tile_z) const { return {shell_, layers_of_part_, tile_y, tile_z}; }
    void fill(const Index3& tile, const Beam& beam, TileBits& inside) const;

    /// A hash of all that `fill` depends on, for a whole row of tiles.
    std::uint64_t fingerprint(std::int64_t tile_y, std::int64_t tile_z) const;

private:
    void add_summed_layer(const std::function<bool(std::uint32_t)>& counts, double strictness);

    const Shell& shell_;
    SolidParts solids_;
    double threshold_;
    std::vector<std::uint8_t> layers_of_part_;  ///< Layer 0 has the solid parts; layer n + 1 has `summed_[n]`.
    std::vector<Openings> summed_;
    std::uint64_t summed_print_ = 0;
    Box summed_box_;
    std::vector<bool> open_;  ///< For each part.
    RawVector<std::uint64_t> node_layers_;
};

}  // namespace kiln
