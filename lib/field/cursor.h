#pragma once

#include <array>

#include "field/volume.h"

namespace kiln {

/// A cube of `N` values a side, x fastest.
template <int N>
using Cube = std::array<float, N * N * N>;

/// Where a cube of up to nine samples a side lies in a banded volume: in two bricks at most along each axis.
struct BrickCube {
    /// Along an axis where the cube stays in one brick, that is there twice.
    std::array<const float*, 8> bricks;
    Cell within;  ///< The cube's corner in the first brick.

    /// Starts to fetch a cube of three a side. A cache line holds two rows.
    [[gnu::always_inline]] void prefetch() const {
        const Cell last = (within + 2) & 7;
#pragma GCC unroll 3
        for (int z = 0; z < 3; ++z) {
            const auto [brick, offset] = step<3>(within.z, z);
#pragma GCC unroll 4
            for (int i = 0; i < 4; ++i)
                __builtin_prefetch(bricks[4 * brick + i] + 64 * offset + 8 * (i < 2 ? within.y : last.y));
        }
    }

    template <int N, int Stride>
    [[gnu::always_inline]] void copy(float* __restrict out) const {
#pragma GCC unroll 9
        for (int x = 0; x < N; ++x) {
            const auto [x_brick, x_offset] = step<N>(within.x, x);
#pragma GCC unroll 4
            for (int z = 0; z < N; ++z) {
                const auto [z_brick, z_offset] = step<N>(within.z, z);
                const float* const low = bricks[x_brick + 4 * z_brick] + x_offset + 64 * z_offset;
                const float* const high = bricks[x_brick + 4 * z_brick + 2] + x_offset + 64 * z_offset;
#pragma GCC unroll 4
                for (int y = 0; y < N; ++y) {
                    const auto [y_brick, y_offset] = step<N>(within.y, y);
                    out[(x + N * (y + N * z)) * Stride] = (y_brick == 0 ? low : high)[8 * y_offset];
                }
            }
        }
    }

private:
    /// Which brick holds sample `i` of `N` along an axis, and where. The ends need no arithmetic.
    template <int N>
    [[gnu::always_inline]] static std::pair<std::size_t, std::size_t> step(std::size_t start, int i) {
        return {i == 0 ? 0 : i == N - 1 ? 1 : (start + i) >> 3, (start + i) & 7};
    }
};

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
        fine_ = before_ = coarse_ = map_ = &kNoPage;
        border_.span = Cell(0);
    }

    bool wants_checkpoint() const { return lease_.must_renew(); }

    bool in_grid(const Cell& corner, int side) const {
        const Cell lead = corner - volume_.first;
        const Cell room = volume_.last - corner - (side - 1);
        return (lead.x | lead.y | lead.z | room.x | room.y | room.z) >= 0;
    }

    /// For a cube in the grid of a banded volume. Valid until the next checkpoint.
    [[gnu::always_inline]] BrickCube find_bricks(const Cell& corner, int side) {
        const Cell low = corner >> 3;
        const Cell span = ((corner + (side - 1)) >> 3) - low;
        BrickCube cube;
        cube.within = corner & 7;
        const Page& page = fine_page(low, low);
        if (page.holds(low, low + span)) [[likely]] {
            const float* const* start = page.bricks.data() + page.offset(low);
            const Cell step = span * Cell(1, page.size.x, page.size.x * page.size.y);
#pragma GCC unroll 8
            for (int i = 0; i < 8; ++i)
                cube.bricks[i] = start[(i & 1) * step.x + (i >> 1 & 1) * step.y + (i >> 2) * step.z];
        } else {
            cube.bricks = bricks_across_pages(low, span);
        }
        return cube;
    }

    /// Writes the cube of samples that starts at `corner`, `Stride` floats apart.
    template <int N, int Stride = 1>
    void gather(const Cell& corner, float* out) {
        if (in_grid(corner, N)) [[likely]] {
            if (volume_.banded()) return find_bricks(corner, N).template copy<N, Stride>(out);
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
        if (fine_->holds(at, through)) return *fine_;
        std::swap(fine_, before_);
        if (!fine_->holds(at, through)) turn_to(at);
        return *fine_;
    }

private:
    static inline const Page kNoPage;

    void turn_to(const Cell& at);
    const float* brick_at(const Cell& brick);
    const std::array<const float*, 8>& bricks_across_pages(const Cell& low, const Cell& span);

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

    void gather_each(int side, int stride, const Cell& corner, float* out, float (Cursor::*read)(const Cell&));

    const Volume& volume_;
    PageCache::Lease lease_;
    const Page* fine_ = &kNoPage;
    const Page* before_ = &kNoPage;  ///< At a border, two pages take turns.
    const Page* coarse_ = &kNoPage;
    const Page* map_ = &kNoPage;
    /// The last bricks that lay across pages. Floors often lie on such a border, where every ray asks for the same.
    struct {
        Cell low{0};
        Cell span{0};
        std::array<const float*, 8> bricks{};
    } border_;
};

}  // namespace kiln
