#include "mesh/polygons.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <glm/vec2.hpp>

#include "core/error.h"

namespace kiln {
namespace {

using Vec2 = glm::dvec2;

/// Positive where a, b, c turn left.
double turn(const Vec2& a, const Vec2& b, const Vec2& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Ear clipping (Meisters 1975). One clipper serves many polygons, to reuse its memory.
class EarClipper {
public:
    /// Rewrites `fan`, unless it already covers its polygon exactly.
    void refill(std::span<Face> fan, std::span<const Vec3> vertices) {
        flatten(fan, vertices);
        bool fan_is_right = true;
        for (std::size_t i = 2; i < ring_.size() && fan_is_right; ++i)
            fan_is_right = turn(ring_[0].at, ring_[i - 1].at, ring_[i].at) > 0 && is_convex(i);
        if (fan_is_right && (ring_.size() == 4 || (is_convex(0) && is_convex(1)))) return;

        find_blockers();
        auto out = fan.begin();
        std::uint32_t alive = 0;
        const auto clip = [&](std::uint32_t index) {
            Corner& corner = ring_[index];
            *out++ = {ring_[corner.before].vertex, corner.vertex, ring_[corner.after].vertex};
            ring_[corner.before].after = corner.after;
            ring_[corner.after].before = corner.before;
            corner.clipped = true;
            alive = corner.after;
        };
        // Clipping changes only whether its two neighbours are ears. They wait a lap, which keeps ears small.
        waiting_.resize(ring_.size());
        std::iota(waiting_.begin(), waiting_.end(), 0);
        for (std::uint32_t next = 0; next < waiting_.size() && out != fan.end(); ++next) {
            const std::uint32_t index = waiting_[next];
            if (ring_[index].clipped || ring_[index].turn_in_queue > next || !is_ear(index)) continue;
            clip(index);
            for (const std::uint32_t neighbour : {ring_[index].before, ring_[index].after}) {
                ring_[neighbour].turn_in_queue = waiting_.size();
                waiting_.push_back(neighbour);
            }
        }
        // Only an outline that crosses itself runs out of ears. Any triangles keep its edges and its winding.
        while (out != fan.end()) clip(alive);
    }

private:
    struct Corner {
        Vec2 at;
        std::uint32_t vertex;
        std::uint32_t before;
        std::uint32_t after;
        std::uint32_t turn_in_queue = 0;
        bool clipped = false;
    };

    /// Drops the axis nearest to the polygon's normal, so that the outline runs counter-clockwise.
    void flatten(std::span<const Face> fan, std::span<const Vec3> vertices) {
        const Vec3& origin = vertices[fan[0][0]];
        Vec3 normal(0);
        for (const Face& face : fan) normal += glm::cross(vertices[face[1]] - origin, vertices[face[2]] - origin);
        const Vec3 size = glm::abs(normal);
        const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
        const double mirror = normal[axis] < 0 ? -1 : 1;
        const auto count = static_cast<std::uint32_t>(fan.size() + 2);
        ring_.clear();
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::uint32_t vertex = i < 2 ? fan[0][i] : fan[i - 2][2];
            const Vec3 offset = vertices[vertex] - origin;
            ring_.push_back({Vec2(offset[(axis + 1) % 3], mirror * offset[(axis + 2) % 3]), vertex,
                             (i + count - 1) % count, (i + 1) % count});
        }
    }

    bool is_convex(std::size_t index) const {
        const Corner& corner = ring_[index];
        return turn(ring_[corner.before].at, corner.at, ring_[corner.after].at) > 0;
    }

    /// A triangle that holds any corner holds one that is not convex.
    void find_blockers() {
        blockers_.clear();
        for (std::uint32_t i = 0; i < ring_.size(); ++i)
            if (!is_convex(i)) blockers_.push_back(i);
        std::ranges::sort(blockers_, {}, [this](std::uint32_t i) { return ring_[i].at.x; });
    }

    bool is_ear(std::uint32_t index) const {
        const Vec2 &a = ring_[ring_[index].before].at, &b = ring_[index].at, &c = ring_[ring_[index].after].at;
        const double area = turn(a, b, c);
        // A repeated corner or a spike has no area to get wrong.
        if (area <= 0) return area == 0 && glm::dot(b - a, c - b) <= 0;
        const auto [left, right] = std::minmax({a.x, b.x, c.x});
        auto blocker = std::ranges::lower_bound(blockers_, left, {}, [this](std::uint32_t i) { return ring_[i].at.x; });
        // Relative to the ear, so that a corner on its diagonal still blocks it after rounding.
        const double slack = -1e-9 * area;
        for (; blocker != blockers_.end() && ring_[*blocker].at.x <= right; ++blocker) {
            const Vec2& p = ring_[*blocker].at;
            if (ring_[*blocker].clipped || p == a || p == b || p == c) continue;
            if (turn(c, a, p) >= slack && turn(a, b, p) >= 0 && turn(b, c, p) >= 0) return false;
        }
        return true;
    }

    std::vector<Corner> ring_;
    std::vector<std::uint32_t> blockers_;
    std::vector<std::uint32_t> waiting_;
};

}  // namespace

void Polygons::note_polygon(std::size_t corners) {
    if (corners > kMaxPolygonCorners)
        throw InputError(fmt::format("a polygon has {} corners, past the limit of {}; export it as triangles", corners,
                                     kMaxPolygonCorners));
    fans_.push_back({faces_.size(), corners});
}

std::vector<Face> Polygons::triangulate(std::span<const Vec3> vertices) && {
    check_indices(faces_, vertices.size());
    EarClipper clipper;
    for (const Fan& fan : fans_) clipper.refill(std::span(faces_).subspan(fan.first_face, fan.corners - 2), vertices);
    return std::move(faces_);
}

void check_indices(std::span<const Face> faces, std::size_t vertex_count) {
    std::uint32_t highest = 0;
    for (const Face& face : faces) highest = std::max({highest, face[0], face[1], face[2]});
    if (!faces.empty() && highest >= vertex_count)
        throw InputError(
            fmt::format("a face uses vertex {}, but there are only {}; export the file again", highest, vertex_count));
}

std::vector<std::uint32_t> compact_indices(std::span<Face> faces) {
    std::vector<std::uint32_t> used;
    if (faces.empty()) return used;
    std::uint32_t lowest = faces[0][0], highest = lowest;
    for (const Face& face : faces) {
        lowest = std::min({lowest, face[0], face[1], face[2]});
        highest = std::max({highest, face[0], face[1], face[2]});
    }
    const auto for_each_corner = [&](auto&& visit) {
        for (Face& face : faces)
            for (std::uint32_t& vertex : face) visit(vertex);
    };
    // A table is fastest, but its size must follow the faces: many small objects may share one large vertex list.
    if (highest - lowest < 32 * faces.size()) {
        std::vector<std::uint32_t> table(std::size_t{highest} - lowest + 1);
        for_each_corner([&](std::uint32_t vertex) { table[vertex - lowest] = 1; });
        for (std::size_t i = 0; i < table.size(); ++i) {
            if (table[i] == 0) continue;
            table[i] = used.size();
            used.push_back(lowest + i);
        }
        for_each_corner([&](std::uint32_t& vertex) { vertex = table[vertex - lowest]; });
    } else {
        for_each_corner([&](std::uint32_t vertex) { used.push_back(vertex); });
        std::ranges::sort(used);
        used.erase(std::unique(used.begin(), used.end()), used.end());
        for_each_corner([&](std::uint32_t& vertex) { vertex = std::ranges::lower_bound(used, vertex) - used.begin(); });
    }
    return used;
}

}  // namespace kiln
