#include "mesh/topology/cracks.h"

#include <numeric>

#include "mesh/bvh.h"

namespace kiln {
namespace {

// A crack is at most this share of the shortest open edge at either end; anything wider is a shape of its own.
constexpr double kCrackShare = 0.1;
constexpr std::size_t kGrain = 1024;

/// The ends of open edges, and the vertex that stands for each cluster of them.
class Ends {
public:
    Ends(std::span<const Vec3> vertices, std::span<const HalfEdge> open, double width)
        : vertices_(vertices), leader_(vertices.size()), reach_(vertices.size(), -1) {
        for (const HalfEdge& half : open) {
            const auto reach = static_cast<float>(
                std::min(width, kCrackShare * glm::distance(vertices[half.from], vertices[half.to])));
            for (const std::uint32_t end : {half.from, half.to})
                reach_[end] = reach_[end] < 0 ? reach : std::min(reach_[end], reach);
        }
        for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex)
            if (reach_[vertex] >= 0) ends_.push_back(vertex);
        tree_ = Bvh(ends_.size(), [&](std::size_t i) { return Box{vertices[ends_[i]], vertices[ends_[i]]}; });

        std::iota(leader_.begin(), leader_.end(), 0U);
        parallel_each(ends_.size(), kGrain, [&](std::size_t i) {
            const std::uint32_t end = ends_[i];
            tree_.overlapping(Box{vertices[end], vertices[end]}.grown(reach_[end]), [&](std::uint32_t item) {
                const std::uint32_t other = ends_[item];
                if (other < leader_[end] &&
                    glm::distance(vertices[end], vertices[other]) <= std::min(reach_[end], reach_[other]))
                    leader_[end] = other;
            });
        });
        for (const std::uint32_t end : ends_) leader_[end] = leader_[leader_[end]];
    }

    std::uint32_t leader(std::uint32_t vertex) const { return leader_[vertex]; }

    /// Appends the leaders that lie along the way between two others, in order.
    void append_between(std::uint32_t from, std::uint32_t to, std::vector<std::uint32_t>& route) const {
        const Vec3& start = vertices_[from];
        const Vec3 way = vertices_[to] - start;
        const double reach = std::min(reach_[from], reach_[to]);
        const auto progress = [&](std::uint32_t vertex) {
            return glm::dot(vertices_[vertex] - start, way) / glm::dot(way, way);
        };
        const std::size_t first = route.size();
        // A long diagonal edge has a box that holds most of the level, so test the boxes against the line too.
        const Bvh::Bounds around = tree_.local(box_of({start, start, vertices_[to]}).grown(reach));
        tree_.walk([&](std::uint32_t index) {
            if (!tree_.node(index).bounds.overlaps(around)) return false;
            const Box box = tree_.world(tree_.node(index).bounds);
            const Vec3 centre = box.centre();
            if (glm::distance(centre, closest_on_segment(start, start + way, centre)) >
                reach + 0.5 * glm::length(box.size()))
                return false;
            if (!tree_.is_leaf(index)) return true;
            for (std::uint32_t slot = tree_.node(index).first; slot < tree_.end_slot(index); ++slot) {
                const std::uint32_t end = ends_[tree_.item(slot)];
                if (leader_[end] != end || end == from || end == to) continue;
                const double share = progress(end);
                if (share > 0 && share < 1 &&
                    glm::distance(vertices_[end], start + share * way) <= std::min<double>(reach, reach_[end]))
                    route.push_back(end);
            }
            return true;
        });
        std::ranges::sort(std::span(route).subspan(first), {}, progress);
    }

private:
    std::span<const Vec3> vertices_;
    std::vector<std::uint32_t> leader_;
    std::vector<float> reach_;  ///< Negative for a vertex that ends no open edge.
    std::vector<std::uint32_t> ends_;
    Bvh tree_;
};

}  // namespace

ClosedCracks close_cracks(std::span<const Vec3> vertices, std::span<const HalfEdge> open,
                          std::span<const HalfEdge> junctions, double width) {
    if (open.empty()) return {{junctions.begin(), junctions.end()}, {}};
    const Ends ends(vertices, open, width);

    struct Step {
        std::uint32_t edge, from, to;
    };
    const auto edge_at = [&](std::size_t i) { return i < open.size() ? open[i] : junctions[i - open.size()]; };
    const auto steps = parallel_collect<Step>(open.size() + junctions.size(), kGrain, [&](std::size_t i, auto& out) {
        thread_local std::vector<std::uint32_t> route;
        const std::uint32_t last = ends.leader(edge_at(i).to);
        route.assign(1, ends.leader(edge_at(i).from));
        if (i < open.size() && route[0] != last) ends.append_between(route[0], last, route);
        route.push_back(last);
        for (std::size_t k = 1; k < route.size(); ++k)
            out.push_back({static_cast<std::uint32_t>(i), route[k - 1], route[k]});
    });

    ClosedCracks closed;
    for (const Step& step : steps) {
        const HalfEdge half = edge_at(step.edge);
        const auto fill = [&](std::uint32_t b, std::uint32_t c) {
            if (half.from != b && half.from != c && b != c) closed.fillers.push_back({{half.from, b, c}, half.face});
        };
        if (step.from != step.to) closed.edges.push_back({step.from, step.to, half.face});
        fill(step.from, step.to);
        if (step.to == ends.leader(half.to)) fill(step.to, half.to);
    }
    return closed;
}

}  // namespace kiln
