// 2D shapes that are bounded by many segments: polygons, and the outlines of pictures.

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "scene/kernels.h"

namespace kiln::scene {
namespace {

constexpr std::size_t kMaxMaskSegments = 8'000'000;
constexpr std::size_t kSegmentsPerNode = 8;
/// The search makes an outline cost about this many primitives, however long it is.
constexpr double kOutlineCost = 32;

class Segments final : public Node {
public:
    Segments(const Box& bounds, std::vector<Segment> segments)
        : Node({.reach = bounds, .frame = bounds}), segments_(std::move(segments)) {}

    void evaluate(const Points& points, const Answers& out) const override {
        shape_kernels().segments(segments_, points, out.distance);
    }

private:
    std::vector<Segment> segments_;
};

/// Gathers segments, neighbours together, into a shape that gives the unsigned distance to them.
class Edges {
public:
    void add(const Segment& segment) {
        group_.push_back(segment);
        bounds_.add(Vec3(segment.from, 0));
        bounds_.add(Vec3(segment.to, 0));
        if (group_.size() == kSegmentsPerNode) end_group();
    }

    void end_group() {
        if (!group_.empty())
            nodes_.push_back(std::make_shared<Segments>(std::exchange(bounds_, {}), std::exchange(group_, {})));
    }

    Shape finish() {
        end_group();
        return nodes_.empty() ? nullptr : unite(std::move(nodes_));
    }

private:
    std::vector<Segment> group_;
    Box bounds_;
    std::vector<Shape> nodes_;
};

class Outline : public Node {
public:
    explicit Outline(Shape edges)
        : Node({.reach = edges->extent().reach, .frame = edges->extent().frame, .cost = kOutlineCost}),
          edges_(std::move(edges)) {}

    void evaluate(const Points& points, const Answers& out) const final {
        edges_->evaluate(points, {out.distance, nullptr});
        negate_inside(points, out.distance);
        leave_unpainted(out, points.count);
    }

private:
    virtual void negate_inside(const Points& points, double* values) const = 0;

    Shape edges_;
};

class Polygon final : public Outline {
public:
    Polygon(Shape edges, std::vector<Vec2> corners) : Outline(std::move(edges)), corners_(std::move(corners)) {}

private:
    void negate_inside(const Points& points, double* values) const override {
        shape_kernels().polygon_sign(corners_, points, values);
    }

    std::vector<Vec2> corners_;
};

/// A picture as cells between pixel centres, y up, with empty pixels all round. Cell (0, 0) is the bottom left one.
class Cells {
public:
    explicit Cells(Image8 coverage)
        : coverage_(std::move(coverage)), origin_(-0.5 * (coverage_.width + 1), -0.5 * (coverage_.height + 1)) {}

    int columns() const { return coverage_.width + 1; }
    int rows() const { return coverage_.height + 1; }

    /// Marching squares: calls `visit` with each segment of a cell, the covered side on its left.
    template <class Visit>
    void trace(int column, int row, Visit&& visit) const {
        static constexpr std::array<std::array<int, 2>, 4> kCorners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
        std::array<double, 4> levels{};
        for (int i = 0; i < 4; ++i) levels[i] = level(column + kCorners[i][0], row + kCorners[i][1]);
        const auto crossing_after = [&](int a) {
            const int b = (a + 1) % 4;
            return origin_ + Vec2(column, row) +
                   glm::mix(Vec2(kCorners[a][0], kCorners[a][1]), Vec2(kCorners[b][0], kCorners[b][1]),
                            levels[a] / (levels[a] - levels[b]));
        };
        for (int last = 0; last < 4; ++last) {
            if (levels[last] < 0 || levels[(last + 1) % 4] > 0) continue;
            int before = (last + 3) % 4;
            while (levels[before] > 0) before = (before + 3) % 4;
            visit(Segment{crossing_after(last), crossing_after(before)});
        }
    }

    bool covers(const Vec2& point) const {
        const Vec2 at = point - origin_;
        if (!(at.x >= 0 && at.y >= 0 && at.x < columns() && at.y < rows())) return false;
        const auto column = static_cast<int>(at.x);
        const auto row = static_cast<int>(at.y);
        bool crossed = false;
        bool on_left = false;
        trace(column, row, [&](const Segment& segment) {
            const Vec2 along = segment.to - segment.from;
            crossed = true;
            on_left |= along.x * (point.y - segment.from.y) > along.y * (point.x - segment.from.x);
        });
        return crossed ? on_left : level(column, row) > 0;
    }

private:
    /// Positive where covered, and never zero.
    double level(int column, int row) const {
        const bool within = column > 0 && row > 0 && column < columns() && row < rows();
        return (within ? *coverage_.pixel(column - 1, coverage_.height - row) : 0) - 127.5;
    }

    Image8 coverage_;
    Vec2 origin_;
};

class Mask final : public Outline {
public:
    Mask(Shape edges, Cells cells) : Outline(std::move(edges)), cells_(std::move(cells)) {}

private:
    void negate_inside(const Points& points, double* values) const override {
        for (int i = 0; i < points.count; ++i)
            if (cells_.covers(points[i])) values[i] = -values[i];
    }

    Cells cells_;
};

}  // namespace

Shape polygon(std::vector<Vec2> corners) {
    Edges edges;
    for (std::size_t i = 0; i < corners.size(); ++i) edges.add({corners[i], corners[(i + 1) % corners.size()]});
    return std::make_shared<Polygon>(edges.finish(), std::move(corners));
}

Shape mask(const Image8& coverage) {
    constexpr int kTile = 6;
    Cells cells(coverage);
    Edges edges;
    std::size_t count = 0;
    for (int bottom = 0; bottom < cells.rows(); bottom += kTile)
        for (int left = 0; left < cells.columns(); left += kTile) {
            for (int row = bottom; row < std::min(bottom + kTile, cells.rows()); ++row)
                for (int column = left; column < std::min(left + kTile, cells.columns()); ++column)
                    cells.trace(column, row, [&](const Segment& segment) { edges.add(segment), ++count; });
            edges.end_group();
            if (count > kMaxMaskSegments)
                throw InputError(fmt::format(
                    "its outline has over {} pieces; remove dithering and noise, or scale it down", kMaxMaskSegments));
        }
    Shape outline = edges.finish();
    return outline ? std::make_shared<Mask>(std::move(outline), std::move(cells)) : nullptr;
}

}  // namespace kiln::scene
