#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "bake/distance/distance_field.h"
#include "bake/sign/interior.h"
#include "core/shared_cache.h"

namespace kiln {

/// Faces that make samples beside them inside, as the surface's own sheets do.
struct Reinforcements {
    Triangles thin_walls;  ///< The chosen side of each.
    Triangles joints;      ///< Buried faces that may have a gap of under `kGap` before them.
};

/// Which samples are inside. Safe from many threads.
class SignField {
public:
    /// `interior` and `surface` must outlive this. `grid` only guides the caches.
    SignField(const Interior& interior, const DistanceField& surface, const Reinforcements& reinforcements,
              const Grid& grid);

    /// One bit for each sample, x fastest and lowest first, padded with zeros to whole words.
    void dense(const IndexBox& samples, std::vector<std::uint64_t>& inside) const;

    /// Eight words for each brick of the box, laid out like a brick's values.
    using BrickBits = std::array<std::uint64_t, kBrickSide>;
    void bricks(const IndexBox& box, std::vector<BrickBits>& inside) const;

    /// A hash of all that decides the signs of `samples`, and of more besides. Far cheaper than the signs.
    std::uint64_t fingerprint(const IndexBox& samples) const;

private:
    using Key = std::array<std::int64_t, 3>;

    /// In the order in which a bake asks for them.
    std::optional<Key> tile_after(const Key& key, std::int64_t steps) const;
    std::shared_ptr<const TileBits> tile(const Index3& index) const;
    std::shared_ptr<const TileBits> compute_tile(const Index3& index) const;

    const Interior& interior_;
    const DistanceField& surface_;
    DistanceField thin_walls_;
    DistanceField joints_;
    IndexBox grid_tiles_;
    mutable SharedCache<Key, Beam> beams_;
    mutable SharedCache<Key, std::uint64_t> beam_prints_;
    mutable SharedCache<Key, TileBits> tiles_;
};

}  // namespace kiln
