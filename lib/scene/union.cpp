// Unions, which visit only the shapes that can matter, and the intersections that are made of them.

#include <algorithm>
#include <cmath>
#include <utility>

#include "scene/box_tree.h"

namespace kiln::scene {
namespace {

/// Up to this many shapes, visiting all of them costs less than dividing a batch.
constexpr std::size_t kFewShapes = 16;
/// Up to this many points in a run, the lanes of a vector are better filled with shapes.
constexpr int kFewPoints = 6;
/// A shape that costs more is asked only at the points that it can matter to.
constexpr double kCheapShape = 8;

class Union final : public Node {
public:
    Union(const Extent& extent, std::vector<Shape> shapes, const Blend& blend)
        : Node(extent), shapes_(std::move(shapes)), blend_(blend), tree_(shapes_) {}

    /// Divides the batch into runs of neighbouring points, which share one search.
    void evaluate(const Points& points, const Answers& out) const override {
        double width = shapes_.size() <= kFewShapes ? kInfinity : 0.6 * tree_.spacing();
        const double least_width = width;
        for (int first = 0, end = 0; first < points.count; first = end) {
            Box region{points[first], points[first]};
            for (end = first + 1; end < points.count; ++end) {
                Box wider = region;
                wider.add(points[end]);
                if (max_component(wider.size()) > width) break;
                region = wider;
            }
            evaluate_run(points.part(first, end - first), region, out.from(first));
            width = std::max(least_width, out.distance[end - 1] / 4);
        }
    }

private:
    struct Layer {
        std::uint32_t shape;
        Answers answers;
    };

    void evaluate_run(const Points& points, const Box& region, const Answers& out) const {
        const bool layered = blend_.width > 0 || out.material != nullptr;
        Scratch scratch;
        std::vector<Layer> layers;
        Answers answers = scratch.answers_like(out);
        std::fill_n(out.distance, points.count, kInfinity);
        double limit = kInfinity;
        const auto keep_nearest = combine_kernels().keep_nearest;
        const auto visit = [&](std::uint32_t index) {
            evaluate_shape(*shapes_[index], points, out.distance, answers);
            const double farthest = keep_nearest(answers.distance, points.count, out.distance);
            limit = std::max(farthest + blend_.width, 0.0);
            if (layered && matters(answers.distance, out.distance, points.count))
                layers.push_back({index, std::exchange(answers, scratch.answers_like(out))});
        };
        const auto visit_pack = [&](const PrimitivePack& pack) {
            if (layered || points.count > kFewPoints) return false;
            limit = std::max(shape_kernels().pack(pack, points, out.distance), 0.0);
            return true;
        };
        tree_.search(region, limit, visit, visit_pack);
        if (layered) join(layers, points.count, out);
    }

    void evaluate_shape(const Node& shape, const Points& points, const double* nearest, const Answers& out) const {
        shape.extent().cost <= kCheapShape ? shape.evaluate(points, out)
                                           : evaluate_where_near(shape, points, nearest, out);
    }

    void evaluate_where_near(const Node& shape, const Points& points, const double* nearest, const Answers& out) const {
        Subset subset(out);
        for (int i = 0; i < points.count; ++i) {
            out.distance[i] = kInfinity;
            if (!shape.extent().beyond(points[i], nearest[i] + blend_.width)) subset.add(i, points[i]);
        }
        subset.lower(shape, out);
    }

    bool matters(const double* values, const double* nearest, int count) const {
        const double margin = blend_.width / Extent::kCullMargin;
        for (int i = 0; i < count; ++i)
            if (values[i] - nearest[i] <= margin) return true;
        return false;
    }

    /// Smooths the minimum and mixes the materials. The order of the search depends on the batch, so it is undone.
    void join(std::vector<Layer>& layers, int count, const Answers& out) const {
        if (layers.size() == 1 && out.material == nullptr) return;
        std::ranges::sort(layers, {}, &Layer::shape);
        leave_unpainted(out, count);
        if (blend_.width == 0) {
            for (const auto& [shape, answers] : layers)
                for (int i = 0; i < count; ++i)
                    if (answers.distance[i] == out.distance[i]) out.material[i] = answers.material[i];
            return;
        }
        std::vector<Answers> weights(layers.size());
        std::ranges::transform(layers, weights.begin(), &Layer::answers);
        combine_kernels().smooth_minimum(weights, blend_, count, out.distance);
        for (const Answers& layer : weights)
            for (int i = 0; out.material != nullptr && i < count; ++i)
                if (layer.distance[i] > 0)
                    out.material[i].add(layer.material[i], static_cast<float>(layer.distance[i]));
    }

    std::vector<Shape> shapes_;
    Blend blend_;
    BoxTree tree_;
};

/// The same shape, of which more is known.
class Tightened final : public Node {
public:
    Tightened(const Extent& extent, Shape shape) : Node(extent), shape_(std::move(shape)) {}
    void evaluate(const Points& points, const Answers& out) const override { shape_->evaluate(points, out); }

private:
    Shape shape_;
};

Extent joint_extent(const std::vector<Shape>& shapes) {
    Extent extent;
    for (const Shape& shape : shapes) extent.add(shape->extent());
    return extent;
}

double girth(const Shape& shape) {
    // Capped, so that a box that is endless along one axis is smaller than one that is endless along all.
    const Vec3 size = glm::min(shape->extent().reach.size(), 1e100);
    return size.x + size.y + size.z;
}

}  // namespace

Shape unite(std::vector<Shape> shapes, const Blend& blend) {
    if (shapes.size() == 1) return shapes.front();
    Extent extent = joint_extent(shapes);
    extent.grow(blend.width / (shapes.size() == 2 ? 4 : 2));
    return std::make_shared<Union>(extent, std::move(shapes), blend);
}

Shape intersect(std::vector<Shape> shapes, const Blend& blend) {
    Extent extent = joint_extent(shapes);
    // The result is never below any one shape, so the smallest bounds it.
    const Extent smallest = (*std::ranges::min_element(shapes, {}, girth))->extent();
    extent.reach = smallest.reach;
    extent.slope = smallest.slope;
    for (Shape& shape : shapes) {
        const Box& reach = shape->extent().reach;
        extent.frame = {glm::max(extent.frame.min, reach.min), glm::min(extent.frame.max, reach.max)};
        shape = complement(std::move(shape));
    }
    if (extent.frame.empty()) extent.frame = {};
    return std::make_shared<Tightened>(extent, complement(unite(std::move(shapes), blend)));
}

}  // namespace kiln::scene
