#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/geometry.h"
#include "core/hash.h"

namespace kiln {

/// Vertex indices, counter-clockwise seen from the front.
using Face = std::array<std::uint32_t, 3>;

/// Triangles with finite coordinates and indices in range. Nothing else is promised: they may be any soup.
struct Mesh {
    std::vector<Vec3> vertices;
    std::vector<Face> faces;

    std::array<Vec3, 3> corners(const Face& face) const {
        return {vertices[face[0]], vertices[face[1]], vertices[face[2]]};
    }

    std::uint64_t hash() const {
        return hash_bytes(std::as_bytes(std::span(faces)), hash_bytes(std::as_bytes(std::span(vertices))));
    }

    /// The box of the triangles; unused vertices do not count.
    Box bounds() const {
        Box box;
        for (const Face& face : faces)
            for (const std::uint32_t vertex : face) box.add(vertices[vertex]);
        return box;
    }
};

}  // namespace kiln
