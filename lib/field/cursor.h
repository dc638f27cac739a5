#pragma once

#include <array>

#include "field/volume.h"

namespace kiln {

/// A cube of `N` values a side, x fastest.
template <int N>
using Cube = std::array<float, N * N * N>;

/// One thread's view of a volume's samples, for the length of a batch. Positions beyond the grid read its edge.
class Cursor {
public:
    explicit Cursor(const Volume& volume) : volume_(volume), lease_(volume.cache) {}

    const Volume& volume() const { return volume_; }

    /// Call between points and between a ray's steps, so that the cache can keep to its budget.
    void checkpoint() {
        if (!lease_.must_renew()) [[likely]]
            return;
        lease_.renew();
        fine_ = coarse_ = map_ = &kNoPage;
    }

    /// Writes the cube of samples that starts at `corner`, `Stride` floats apart.
    template <int N, int Stride = 1>
    void gather(const Cell& corner, float* out) {
        const Cell lead = corner - volume_.first;
        const Cell room = volume_.last - corner - (N - 1);
        if ((lead.x | lead.y | lead.z | room.x | room.y | room.z) >= 0) [[likely]] {
            if (volume_.banded()) return gather_bricks<N, Stride>(corner, out);
            if (copy_rows<N, Stride>(fine_page(corner, corner + 1), corner, out)) return;
        }
        gather_each(N, Stride, corner, out, &Cursor::fine_at);
    }

    template <int N>
    Cube<N> cube(const Cell& corner) {
        Cube<N> values;
        gather<N>(corner, values.data());
        return values;
    }

    template <int N>
    Cube<N> coarse_cube(const Cell& node) {
        Cube<N> values;
        if (!copy_rows<N, 1>(*coarse_, node, values.data())) gather_each(N, 1, node, values.data(), &Cursor::coarse_at);
        return values;
    }

    float fine_at(const Cell& sample);
    float coarse_at(const Cell& node);

    /// Whether every sample at a corner of a cell of `brick` is known to lie outside the band.
    bool beyond_band(const Cell& brick);

    /// The map that holds `brick`. Valid until the next checkpoint.
    const BrickMap& brick_map(const Cell& brick) {
        if (!map_->holds(brick, brick)) {
            const Cell page = brick / BrickMap::kSide;
            map_ = &lease_.page(volume_.brick_maps.id(page), [&] { return Volume::make_brick_map(page); });
        }
        return *static_cast<const BrickMap*>(map_->storage.get());
    }

    /// The page of `at`, or the last one used if that holds `at` and `through`. In bricks where the volume is banded.
    const Page& fine_page(const Cell& at, const Cell& through) {
        if (!fine_->holds(at, through)) turn_to(at);
        return *fine_;
    }

private:
    static inline const Page kNoPage;

    const float* brick_in(const Page& page, std::ptrdiff_t offset) const {
        const std::uint32_t slot = page.slots[offset];
        // Without a branch, which scattered points would mispredict.
        const std::array<const float*, 2> starts{page.values, volume_.uniform_bricks[0].data()};
        const bool uniform = slot >= BrickSet::kInside;
        return starts[uniform ? 1 : 0] + std::size_t{slot & (uniform ? 1 : ~0U)} * kBrickSamples;
    }

    void turn_to(const Cell& at);
    const float* brick_at(const Cell& brick);

    template <int N, int Stride>
    static bool copy_rows(const Page& page, const Cell& corner, float* out) {
        if (!page.holds(corner, corner + (N - 1))) return false;
        const float* start = page.values + page.offset(corner);
        const std::ptrdiff_t row = page.size.x;
        const std::ptrdiff_t layer = row * page.size.y;
#pragma GCC unroll 3
        for (int z = 0; z < N; ++z)
#pragma GCC unroll 4
            for (int y = 0; y < N; ++y)
#pragma GCC unroll 9
                for (int x = 0; x < N; ++x) out[(x + N * (y + N * z)) * Stride] = start[x + y * row + z * layer];
        return true;
    }

    /// The cube touches two bricks at most along each axis.
    template <int N, int Stride>
    void gather_bricks(const Cell& corner, float* out) {
        const Cell low = corner >> 3;
        const Cell high = (corner + (N - 1)) >> 3;
        const Cell span = high - low;
        std::array<const float*, 8> bricks;
        const Page& page = fine_page(low, low);
        if (page.holds(low, high)) [[likely]] {
            const std::ptrdiff_t start = page.offset(low);
            const Cell step = span * Cell(1, page.size.x, page.size.x * page.size.y);
#pragma GCC unroll 8
            for (int i = 0; i < 8; ++i)
                bricks[i] = brick_in(page, start + (i & 1) * step.x + (i >> 1 & 1) * step.y + (i >> 2) * step.z);
        } else {
            for (int i = 0; i < 8; ++i) bricks[i] = brick_at(low + span * Cell(i & 1, i >> 1 & 1, i >> 2));
        }
        const Cell within = corner & 7;
#pragma GCC unroll 3
        for (int z = 0; z < N; ++z)
#pragma GCC unroll 4
            for (int y = 0; y < N; ++y) {
                const int at_y = within.y + y;
                const int at_z = within.z + z;
                const float* const* pair = &bricks[(at_y >> 3) * 2 + (at_z >> 3) * 4];
                const int row = (at_y & 7) * 8 + (at_z & 7) * 64;
#pragma GCC unroll 9
                for (int x = 0; x < N; ++x)
                    out[(x + N * (y + N * z)) * Stride] = pair[(within.x + x) >> 3][row + ((within.x + x) & 7)];
            }
    }

    void gather_each(int side, int stride, const Cell& corner, float* out, float (Cursor::*read)(const Cell&));

    const Volume& volume_;
    PageCache::Lease lease_;
    const Page* fine_ = &kNoPage;
    const Page* coarse_ = &kNoPage;
    const Page* map_ = &kNoPage;
};

}  // namespace kiln
