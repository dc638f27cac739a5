#pragma once

// Meshes for tests, and slow, plain answers about them that share no code with the baker.

#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <glm/gtc/quaternion.hpp>

#include "bake/mesh_source.h"
#include "mesh/corners.h"

namespace kiln::test {

using Soup = std::vector<Corners>;

inline Soup operator+(Soup a, const Soup& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

inline Soup quad(const Vec3& corner, const Vec3& u, const Vec3& v, int cuts = 1) {
    Soup soup;
    const auto at = [&](int i, int j) { return corner + u * (1.0 * i / cuts) + v * (1.0 * j / cuts); };
    for (int i = 0; i < cuts; ++i)
        for (int j = 0; j < cuts; ++j)
            soup.insert(soup.end(),
                        {{at(i, j), at(i + 1, j), at(i + 1, j + 1)}, {at(i, j), at(i + 1, j + 1), at(i, j + 1)}});
    return soup;
}

/// Side 2a of a box faces down axis a, and side 2a + 1 up it. `margin` shrinks it within its plane.
inline Soup side_of(const Box& box, int side, int cuts = 1, double margin = 0) {
    const int a = side / 2;
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    Vec3 corner = box.min + margin;
    Vec3 u(0);
    Vec3 v(0);
    corner[a] = side % 2 == 0 ? box.min[a] : box.max[a];
    u[b] = box.size()[b] - 2 * margin;
    v[c] = box.size()[c] - 2 * margin;
    return side % 2 == 0 ? quad(corner, v, u, cuts) : quad(corner, u, v, cuts);
}

inline Soup faces_of(const Box& box, int missing_side = -1, int cuts = 1, double margin = 0) {
    Soup soup;
    for (int side = 0; side < 6; ++side)
        if (side != missing_side) soup = soup + side_of(box, side, cuts, margin);
    return soup;
}

inline Soup sphere(const Vec3& centre, double radius, int cuts) {
    Soup soup = faces_of({Vec3(-1), Vec3(1)}, -1, cuts);
    for (Corners& t : soup)
        for (Vec3& corner : t) corner = centre + radius * glm::normalize(corner);
    return soup;
}

inline Soup turned_over(Soup soup) {
    for (Corners& t : soup) std::swap(t[1], t[2]);
    return soup;
}

inline Mesh mesh_of(const Soup& soup) {
    Mesh mesh;
    for (const Corners& t : soup) {
        const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
        mesh.vertices.insert(mesh.vertices.end(), t.begin(), t.end());
        mesh.faces.push_back({first, first + 1, first + 2});
    }
    return mesh;
}

inline double distance_to(const Soup& soup, const Vec3& p) {
    double least = kInfinity;
    for (const auto& [a, b, c] : soup) {
        const Vec3 normal = glm::cross(b - a, c - a);
        bool over = glm::length(normal) > 1e-12 * glm::dot(b - a, b - a);
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
            const double squared = glm::dot(to - from, to - from);
            const double share = squared > 0 ? std::clamp(glm::dot(p - from, to - from) / squared, 0.0, 1.0) : 0;
            least = std::min(least, glm::length(p - from - share * (to - from)));
            over = over && glm::dot(glm::cross(to - from, p - from), normal) > 0;
        }
        if (over) least = std::min(least, std::abs(glm::dot(p - a, normal)) / glm::length(normal));
    }
    return least;
}

inline double winding_of(const Soup& soup, const Vec3& p) {
    double sum = 0;
    for (const Corners& t : soup) {
        const Vec3 a = glm::normalize(t[0] - p);
        const Vec3 b = glm::normalize(t[1] - p);
        const Vec3 c = glm::normalize(t[2] - p);
        sum += std::atan2(glm::dot(a, glm::cross(b, c)), 1 + glm::dot(a, b) + glm::dot(b, c) + glm::dot(c, a));
    }
    return sum / (2 * std::numbers::pi);
}

inline double signed_distance_to(const Box& box, const Vec3& p) {
    return box.contains(p) ? -std::min(min_component(p - box.min), min_component(box.max - p)) : box.distance(p);
}

class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    double between(double low, double high) { return low + (high - low) * std::ldexp(engine_(), -32); }
    Vec3 within(const Box& box) {
        return Vec3{between(box.min.x, box.max.x), between(box.min.y, box.max.y), between(box.min.z, box.max.z)};
    }
    Vec3 up_to(double size) { return within({Vec3(-size), Vec3(size)}); }

private:
    std::mt19937 engine_;
};

/// The samples of `box` from a source.
inline std::vector<float> samples_of(const SampleSource& source, const IndexBox& box) {
    std::vector<float> values(box.count());
    source.dense(box, values);
    return values;
}

}  // namespace kiln::test
