#include "bake/sign/sign_field.h"

#include <cstring>
#include <limits>

#include "bake/sign/thicken.h"

namespace kiln {
namespace {

std::shared_ptr<const TileBits> uniform_tile(std::uint64_t row) {
    auto bits = std::make_shared<TileBits>();
    bits->rows.fill(row);
    return bits;
}

const std::shared_ptr<const TileBits>& shared_uniform_tile(bool inside) {
    static const std::array tiles{uniform_tile(0), uniform_tile(~std::uint64_t{0})};
    return tiles[inside ? 1 : 0];
}

std::size_t working_set() { return 8 * (thread_count() + 1); }

/// Chunks are baked a layer at a time, and a dense one reaches into the next layer's tiles.
std::size_t tiles_to_keep(const Grid& grid) {
    const Index3 tiles = grid.samples.blocks(kTileSide).size();
    const bool used_once = grid.band > 0 && grid.chunk_size % kTileSide == 0;
    return working_set() + (used_once ? 0 : std::min<std::size_t>(2 * tiles.x * tiles.y + 2 * tiles.x, 2048));
}

std::size_t beams_to_keep(const Grid& grid) {
    const std::size_t across = grid.chunk_size / kTileSide + 2;
    return 4 * thread_count() + across * across;
}

DistanceField field_of(const Triangles& faces, const Index3& base) { return {faces, faces.make_tree(), base}; }

/// No face marks a sample that is further away.
DistanceRequest marking(const IndexBox& samples, bool only_sheets = false) {
    return {.box = samples, .band = 2, .only_sheets = only_sheets};
}

}  // namespace

SignField::SignField(const Interior& interior, const DistanceField& surface, const Reinforcements& reinforcements,
                     const Grid& grid)
    : interior_(interior),
      surface_(surface),
      thin_walls_(field_of(reinforcements.thin_walls, surface.base())),
      joints_(field_of(reinforcements.joints, surface.base())),
      grid_tiles_(grid.samples.blocks(kTileSide)),
      beams_(beams_to_keep(grid)),
      beam_prints_(working_set() + 2 * grid_tiles_.size().y),
      tiles_(tiles_to_keep(grid)) {}

std::optional<SignField::Key> SignField::tile_after(const Key& key, std::int64_t steps) const {
    const Index3 index(key[0], key[1], key[2]);
    if (!grid_tiles_.contains(index) || grid_tiles_.offset(index) + steps >= grid_tiles_.count()) return {};
    const Index3 next = grid_tiles_.at(grid_tiles_.offset(index) + steps);
    return Key{next.x, next.y, next.z};
}

std::shared_ptr<const TileBits> SignField::compute_tile(const Index3& index) const {
    const auto beam = beams_.get(
        {grid_tiles_.begin.x, index.y, index.z},
        [&](const Key& key) { return std::make_shared<Beam>(interior_.beam(key[1], key[2])); },
        [&](const Key& key) { return tile_after(key, grid_tiles_.size().x); });
    TileBits inside;
    interior_.fill(index, *beam, inside);

    thread_local std::vector<std::uint32_t> candidates;
    const auto job_for = [&](const DistanceField& faces, float limit, bool only_sheets = false) {
        const DistanceRequest request =
            marking(IndexBox{index, index + std::int64_t{1}}.scaled(kTileSide), only_sheets);
        DistanceJob job;
        faces.prepare(request, faces.triangles().size(), candidates, job);
        job.limit = limit;
        return job;
    };
    constexpr float kCellDiagonal = 1.74F;
    constexpr float kJointReach = 1.02 * kGap;
    mark_behind(job_for(surface_, kCellDiagonal, true), Backing::kSheet, inside);
    mark_behind(job_for(thin_walls_, kCellDiagonal), Backing::kThinWall, inside);
    if (const DistanceJob near_joints = job_for(joints_, kJointReach); !near_joints.candidates.empty()) {
        TileBits spared = inside;
        mark_within_limit(near_joints, spared);
        if (spared.rows != inside.rows) {
            // Where a joint reaches the surface, the air beside it stays air.
            for (int row = 0; row < kTileRows; ++row) spared.rows[row] = ~spared.rows[row] | inside.rows[row];
            mark_within_limit(job_for(surface_, kJointReach), spared);
            for (int row = 0; row < kTileRows; ++row) inside.rows[row] |= ~spared.rows[row];
        }
    }

    const auto& uniform = shared_uniform_tile(inside.rows[0] != 0);
    return inside.rows == uniform->rows ? uniform : std::make_shared<const TileBits>(inside);
}

std::shared_ptr<const TileBits> SignField::tile(const Index3& index) const {
    return tiles_.get(
        {index.x, index.y, index.z}, [&](const Key& key) { return compute_tile({key[0], key[1], key[2]}); },
        [&](const Key& key) { return tile_after(key, 1); });
}

std::uint64_t SignField::fingerprint(const IndexBox& samples) const {
    std::uint64_t hash = 0;
    IndexBox beams = samples.blocks(kTileSide);
    beams.end.x = beams.begin.x + 1;
    for_each_index(beams, [&](const Index3& index) {
        const auto print = beam_prints_.get(
            {grid_tiles_.begin.x, index.y, index.z},
            [&](const Key& key) { return std::make_shared<std::uint64_t>(interior_.fingerprint(key[1], key[2])); },
            [&](const Key& key) { return tile_after(key, grid_tiles_.size().x); });
        hash = hash_value(*print, hash);
    });
    // Samples are marked by blocks, whose faces they share. Ties go by the order of the faces.
    const DistanceRequest request = marking(samples.blocks(kBrickSide).scaled(kBrickSide));
    const std::optional<std::uint64_t> joints = joints_.ordered_fingerprint(request);
    return hash_value(std::array{surface_.ordered_fingerprint(marking(request.box, true)).value_or(0),
                                 thin_walls_.ordered_fingerprint(request).value_or(0), joints.value_or(0),
                                 joints ? surface_.fingerprint(request) : 0},
                      hash);
}

void SignField::dense(const IndexBox& samples, std::vector<std::uint64_t>& inside) const {
    inside.assign(samples.count() / 64 + 2, 0);
    for_each_index(samples.blocks(kTileSide), [&](const Index3& index) {
        const auto bits = tile(index);
        if (bits == shared_uniform_tile(false)) return;
        const IndexBox whole = IndexBox{index, index + std::int64_t{1}}.scaled(kTileSide);
        const IndexBox part = whole.clipped(samples);
        const std::uint64_t width = ~std::uint64_t{0} >> (kTileSide - part.size().x);
        for (std::int64_t z = part.begin.z; z < part.end.z; ++z) {
            const std::uint64_t* row = &bits->rows[whole.offset({whole.begin.x, part.begin.y, z}) / kTileSide];
            std::uint64_t at = samples.offset({part.begin.x, part.begin.y, z});
            for (std::int64_t y = part.begin.y; y < part.end.y; ++y, ++row, at += samples.size().x) {
                const std::uint64_t run = *row >> (part.begin.x - whole.begin.x) & width;
                inside[at / 64] |= run << at % 64;
                inside[at / 64 + 1] |= run >> 1 >> (63 - at % 64);
            }
        }
    });
}

void SignField::bricks(const IndexBox& box, std::vector<BrickBits>& inside) const {
    constexpr int kBricksAcross = kTileSide / kBrickSide;
    inside.resize(box.count());
    for_each_index(box.blocks(kBricksAcross), [&](const Index3& index) {
        const auto bits = tile(index);
        const bool uniform = bits == shared_uniform_tile(bits->rows[0] != 0);
        const IndexBox whole = IndexBox{index, index + std::int64_t{1}}.scaled(kBricksAcross);
        for_each_index(whole.clipped(box), [&](const Index3& brick) {
            BrickBits& out = inside[box.offset(brick)];
            if (uniform) return out.fill(bits->rows[0]);
            // A brick's row is one byte of a tile's row.
            const Index3 at = brick - whole.begin;
            const auto* from =
                reinterpret_cast<const std::uint8_t*>(&bits->rows[kBrickSide * (at.y + kTileSide * at.z)]) + at.x;
            auto* to = reinterpret_cast<std::uint8_t*>(out.data());
            for (int z = 0; z < kBrickSide; ++z)
#pragma GCC unroll 8
                for (int y = 0; y < kBrickSide; ++y) *to++ = from[sizeof(std::uint64_t) * (y + kTileSide * z)];
        });
    });
}

}  // namespace kiln
