#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mesh/mesh.h"

namespace kiln {

inline constexpr std::size_t kMaxPolygonCorners = 100'000;

/// Gathers polygons, which may be concave or have keyholes, and splits each of n corners into n - 2 triangles.
class Polygons {
public:
    void reserve(std::size_t triangles) { faces_.reserve(triangles); }

    /// Points and lines add nothing. Throws InputError past `kMaxPolygonCorners`.
    void add(std::span<const std::uint32_t> corners) {
        if (corners.size() > 3) note_polygon(corners.size());
        for (std::size_t i = 2; i < corners.size(); ++i) faces_.push_back({corners[0], corners[i - 1], corners[i]});
    }

    /// The triangles, in the order of their polygons. Throws InputError for a corner that `vertices` lacks.
    std::vector<Face> triangulate(std::span<const Vec3> vertices) &&;

private:
    struct Fan {
        std::size_t first_face;
        std::size_t corners;
    };

    void note_polygon(std::size_t corners);

    std::vector<Face> faces_;  ///< Polygons wait here as fans until their vertices are known.
    std::vector<Fan> fans_;
};

/// Throws InputError unless every index is below `vertex_count`.
void check_indices(std::span<const Face> faces, std::size_t vertex_count);

/// Renumbers `faces` over only the vertices that they use, and returns the old index of each, in rising order.
std::vector<std::uint32_t> compact_indices(std::span<Face> faces);

}  // namespace kiln
