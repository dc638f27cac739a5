#pragma once

#include <string>
#include <vector>

#include "mesh/level.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace kiln::test {

inline Level read_text(const Path& name, std::string_view content, const LevelOptions& options = {}) {
    const Scratch scratch;
    const Path file = scratch.write(name, content);
    return read_level({&file, 1}, options);
}

/// Positive where a closed mesh faces outward.
inline double volume(const Mesh& mesh) {
    double sum = 0;
    for (const Face& face : mesh.faces) {
        const auto [a, b, c] = mesh.corners(face);
        const Vec3& origin = mesh.vertices[0];
        sum += glm::dot(a - origin, glm::cross(b - origin, c - origin)) / 6;
    }
    return sum;
}

inline void check_box(const Mesh& mesh, const Vec3& min, const Vec3& max, double within = 1e-9) {
    const Box box = mesh.bounds();
    CAPTURE(box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z);
    CHECK(glm::distance(box.min, min) + glm::distance(box.max, max) <= within);
}

/// The bytes of numbers, as a binary file holds them.
template <class Number>
std::string packed(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

/// A tetrahedron of volume 1 with no symmetry, in the box from the origin to (1, 2, 3).
inline const std::vector<float> kCorners{0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3};
inline const std::vector<std::uint32_t> kIndices{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};

inline void check_tetrahedron(const Level& level, double within = 1e-9) {
    CHECK(level.mesh.faces.size() == 4);
    CHECK(volume(level.mesh) == Approx(1).margin(within));
    check_box(level.mesh, Vec3(0), {1, 2, 3}, within);
}

}  // namespace kiln::test
