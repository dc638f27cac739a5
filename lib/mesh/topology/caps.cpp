#include "mesh/topology/caps.h"

#include <queue>
#include <unordered_map>

namespace kiln {
namespace {

void cap_loop(std::span<const Vec3> vertices, std::span<const std::uint32_t> loop, std::vector<Face>& caps) {
    const auto size = static_cast<std::uint32_t>(loop.size());
    std::vector<std::uint32_t> before(size);
    std::vector<std::uint32_t> after(size);
    for (std::uint32_t i = 0; i < size; ++i) before[i] = (i + size - 1) % size, after[i] = (i + 1) % size;

    using Ear = std::tuple<double, std::uint32_t, std::uint32_t, std::uint32_t>;
    std::priority_queue<Ear, std::vector<Ear>, std::greater<>> ears;
    const auto offer = [&](std::uint32_t i) {
        const Vec3& tip = vertices[loop[i]];
        const Vec3 in = tip - vertices[loop[before[i]]];
        const Vec3 out = vertices[loop[after[i]]] - tip;
        // A vertex on a straight run goes first: its triangle has no area, and so costs nothing later.
        const double diagonal = glm::length(in + out);
        const bool straight = glm::length(glm::cross(in, out)) <= 1e-5 * diagonal * diagonal;
        ears.emplace(straight ? -1 / diagonal : diagonal, i, before[i], after[i]);
    };
    for (std::uint32_t i = 0; i < size; ++i) offer(i);
    for (std::uint32_t left = size; left >= 3;) {
        const auto [cost, i, previous, next] = ears.top();
        ears.pop();
        if (after[previous] != i || before[i] != previous || after[i] != next) continue;
        caps.push_back({loop[next], loop[i], loop[previous]});
        after[previous] = next, before[next] = previous, after[i] = i;
        if (--left >= 3) offer(previous), offer(next);
    }
}

}  // namespace

void cap_holes(std::span<const Vec3> vertices, std::span<const HalfEdge> boundary,
               const std::function<void(std::span<const Face>)>& visit) {
    struct Exits {
        std::vector<std::uint32_t> to;
        std::ptrdiff_t place = -1;  ///< On the path being walked.
    };
    std::unordered_map<std::uint32_t, Exits> exits(boundary.size());
    for (const HalfEdge& half : boundary) exits[half.from].to.push_back(half.to);

    std::vector<std::uint32_t> path;
    std::vector<Face> caps;
    for (const HalfEdge& half : boundary) {
        for (std::uint32_t vertex = half.from;;) {
            Exits& here = exits[vertex];
            if (here.place >= 0) {
                const std::span loop = std::span(path).subspan(here.place);
                caps.clear();
                cap_loop(vertices, loop, caps);
                visit(caps);
                for (const std::uint32_t passed : loop) exits[passed].place = -1;
                path.resize(path.size() - loop.size());
            }
            if (here.to.empty()) break;
            here.place = std::ssize(path);
            path.push_back(vertex);
            vertex = here.to.back();
            here.to.pop_back();
        }
    }
}

}  // namespace kiln
