#pragma once

#include <cmath>
#include <cstdint>

#include "core/geometry.h"

namespace kiln {

/// A position on the world lattice: sample `i` lies at `i * voxel_size`. Also counts bricks and chunks.
using Index3 = glm::vec<3, std::int64_t>;

/// Division that rounds down, so that negative positions tile like positive ones.
inline std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
inline Index3 floor_div(const Index3& a, std::int64_t b) {
    return {floor_div(a.x, b), floor_div(a.y, b), floor_div(a.z, b)};
}

/// The lattice positions from `begin` up to but not including `end`, stored x fastest.
struct IndexBox {
    Index3 begin{0};
    Index3 end{0};

    bool operator==(const IndexBox&) const = default;
    Index3 size() const { return end - begin; }
    bool empty() const { return end.x <= begin.x || end.y <= begin.y || end.z <= begin.z; }
    std::int64_t count() const { return empty() ? 0 : size().x * size().y * size().z; }
    bool contains(const Index3& at) const {
        return glm::all(glm::lessThanEqual(begin, at)) && glm::all(glm::lessThan(at, end));
    }
    std::int64_t offset(const Index3& at) const {
        return at.x - begin.x + size().x * (at.y - begin.y + size().y * (at.z - begin.z));
    }
    Index3 at(std::int64_t offset) const {
        const Index3 n = size();
        return begin + Index3(offset % n.x, offset / n.x % n.y, offset / (n.x * n.y));
    }
    IndexBox clipped(const IndexBox& other) const { return {greater(begin, other.begin), lesser(end, other.end)}; }
    IndexBox scaled(std::int64_t side) const { return {begin * side, end * side}; }
    /// The cubes of `side` positions, aligned to the lattice, that hold any part of this box.
    IndexBox blocks(std::int64_t side) const { return {floor_div(begin, side), floor_div(end + (side - 1), side)}; }
};

/// Calls `visit` with each position of `box` in storage order.
template <class Visit>
void for_each_index(const IndexBox& box, Visit&& visit) {
    for (std::int64_t z = box.begin.z; z < box.end.z; ++z)
        for (std::int64_t y = box.begin.y; y < box.end.y; ++y)
            for (std::int64_t x = box.begin.x; x < box.end.x; ++x) visit(Index3(x, y, z));
}

/// Fine samples between two samples of a banded bake's coarse field.
inline constexpr int kCoarseStride = 8;

/// Where a bake's samples lie.
struct Grid {
    double voxel_size = 1;  ///< World units; finite and > 0.
    IndexBox samples;       ///< The baked part of the world lattice.
    int chunk_size = 64;    ///< Voxels along a chunk's side.
    int band = 0;           ///< Half-width of the exact band in voxels; 0 is dense.

    Vec3 position(const Index3& sample) const { return Vec3(sample) * voxel_size; }
    Vec3 origin() const { return position(samples.begin); }
    Box bounds() const { return {origin(), position(samples.end - std::int64_t{1})}; }

    /// The magnitude stored beyond the band. Rounded up, because OpenVDB checks its half-width with no tolerance.
    float band_limit() const {
        const double limit = band * voxel_size;
        const auto rounded = static_cast<float>(limit);
        return rounded / voxel_size < band ? std::nextafter(rounded, std::numeric_limits<float>::max()) : rounded;
    }
};

}  // namespace kiln
