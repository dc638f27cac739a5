// Nodes that change where a shape is: one placed copy, or a lattice of them.

#include <cmath>
#include <numbers>
#include <utility>

#include "core/grid.h"
#include "scene/kernels.h"
#include "scene/primitives.h"

namespace kiln::scene {
namespace {

/// The cosine and sine, exact at right angles. The C library's differ from one machine to another.
Vec2 direction_at(double degrees) {
    const double quarters = std::round(degrees / 90);
    const double angle = (degrees - 90 * quarters) * (std::numbers::pi / 180);
    double cosine = 1;
    double sine_over_angle = 1;
    for (int power = 18; power > 0; power -= 2) {
        cosine = 1 - cosine * angle * angle / (power * (power - 1));
        sine_over_angle = 1 - sine_over_angle * angle * angle / (power * (power + 1));
    }
    Vec2 direction(cosine, sine_over_angle * angle);
    for (auto turns = static_cast<std::int64_t>(quarters) & 3; turns > 0; --turns)
        direction = {-direction.y, direction.x};
    return direction;
}

glm::dmat3 rotation(const Vec3& degrees) {
    glm::dmat3 total(1);
    for (int axis = 0; axis < 3; ++axis) {
        const Vec2 direction = direction_at(degrees[axis]);
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        glm::dmat3 turn(1);
        turn[u][u] = turn[v][v] = direction.x;
        turn[u][v] = direction.y;
        turn[v][u] = -direction.y;
        total = turn * total;
    }
    return total;
}

/// Also right for infinite boxes.
Box transformed(const Box& box, const glm::dmat3& matrix, const Vec3& move) {
    if (box.empty()) return box;
    Box result{move, move};
    for (int from = 0; from < 3; ++from)
        for (int to = 0; to < 3; ++to) {
            const double factor = matrix[from][to];
            if (factor == 0) continue;
            result.min[to] += factor * (factor > 0 ? box.min : box.max)[from];
            result.max[to] += factor * (factor > 0 ? box.max : box.min)[from];
        }
    return result;
}

class Placed final : public Node {
public:
    Placed(const Extent& extent, Shape shape, const glm::dmat3& to_local, const Vec3& origin, double scale)
        : Node(extent), shape_(std::move(shape)), to_local_(to_local), origin_(origin), scale_(scale) {}

    void evaluate(const Points& points, const Answers& out) const override {
        Scratch scratch;
        const PointBuffer local = scratch.points();
        combine_kernels().transform(to_local_, origin_, points, local);
        shape_->evaluate(local.first(points.count), out);
        if (scale_ == 1) return;
        combine_kernels().rescale(false, scale_, 0, points.count, out.distance);
        for (int i = 0; out.material != nullptr && i < points.count; ++i) out.material[i].voxel_size *= scale_;
    }

private:
    Shape shape_;
    glm::dmat3 to_local_;
    Vec3 origin_;
    double scale_;  ///< The least of the three, so that distances are never overstated.
};

/// The copies along one axis, numbered from `first` to `last`.
struct Row {
    double spacing = 0;
    double first = 0;
    double last = 0;
    double shift = 0;       ///< Copy `i` is moved by `i * spacing + shift`.
    double centre = 0;      ///< Of copy 0.
    double candidates = 1;  ///< How many copies around a point can be its nearest.
};

class Repeated final : public Node {
public:
    Repeated(const Extent& extent, Shape shape, const std::array<Row, 3>& rows)
        : Node(extent), shape_(std::move(shape)), rows_(rows) {}

    void evaluate(const Points& points, const Answers& out) const override {
        Scratch scratch;
        const PointBuffer nearest = scratch.points();
        const PointBuffer side = scratch.points();
        const PointBuffer local = scratch.points();
        locate(rows_[0], points.x, points.count, nearest.x, side.x, local.x);
        locate(rows_[1], points.y, points.count, nearest.y, side.y, local.y);
        locate(rows_[2], points.z, points.count, nearest.z, side.z, local.z);
        shape_->evaluate(local.first(points.count), out);

        const auto [x, y, z] = rows_;
        Subset subset(out);
        for_each_index({Index3(0), Index3(x.candidates, y.candidates, z.candidates)}, [&](const Index3& rank) {
            if (rank == Index3(0)) return;
            const Vec3 steps(step_of(rank.x), step_of(rank.y), step_of(rank.z));
            for (int i = 0; i < points.count; ++i) {
                const Vec3 step = steps * side.first(0)[i];
                const Vec3 point = local.first(0)[i] - step * Vec3(x.spacing, y.spacing, z.spacing);
                if (shape_->extent().beyond(point, out.distance[i])) continue;
                const Vec3 copy = nearest.first(0)[i] + step;
                if (Box{{x.first, y.first, z.first}, {x.last, y.last, z.last}}.contains(copy)) subset.add(i, point);
            }
            subset.lower(*shape_, out);
        });
    }

private:
    /// 0, 1, -1, 2, -2 and so on.
    static double step_of(std::int64_t rank) { return static_cast<double>(rank % 2 == 1 ? (rank + 1) / 2 : -rank / 2); }

    /// For each position: the nearest copy, the side that the next is on, and the position within that copy.
    static void locate(const Row& row, const double* positions, int count, double* nearest, double* side,
                       double* local) {
        const double per_unit = row.spacing > 0 ? 1 / row.spacing : 0;
        for (int i = 0; i < count; ++i) {
            const double copies = (positions[i] - row.centre) * per_unit;
            nearest[i] = std::clamp(std::floor(copies + 0.5), row.first, row.last);
            side[i] = copies > nearest[i] ? 1 : -1;
            local[i] = positions[i] - (nearest[i] * row.spacing + row.shift);
        }
    }

    Shape shape_;
    std::array<Row, 3> rows_;
};

}  // namespace

Shape place(Shape shape, const Placement& placement) {
    const glm::dmat3 turn = rotation(placement.turn);
    glm::dmat3 to_world = turn;
    glm::dmat3 to_local = turn;
    for (int axis = 0; axis < 3; ++axis) {
        to_world[axis] *= placement.scale[axis];
        to_local[axis] /= placement.scale[axis];
    }
    const double least = min_component(glm::abs(placement.scale));
    const double most = max_component(glm::abs(placement.scale));
    Extent extent = shape->extent();
    extent.reach = transformed(extent.reach, to_world, placement.move);
    extent.frame = transformed(extent.frame, to_world, placement.move);
    extent.slope *= least / most;
    extent.voxel_size *= most;
    if (to_world == glm::dmat3(1) && placement.move == Vec3(0)) return shape;
    if (const PrimitiveNode* primitive = as_primitive(shape))
        return primitive->placed(extent, glm::transpose(to_local), placement.move, least);
    return std::make_shared<Placed>(extent, std::move(shape), glm::transpose(to_local), placement.move, least);
}

Shape repeat(Shape shape, const Vec3& spacing, const Vec3& count) {
    constexpr double kFramedCopies = 5;
    Extent extent = shape->extent();
    std::array<Row, 3> rows;
    for (int axis = 0; axis < 3; ++axis) {
        if (spacing[axis] == 0 || count[axis] == 1) continue;
        const bool endless = count[axis] == 0;
        const double half_span = spacing[axis] * ((endless ? kFramedCopies : count[axis]) - 1) / 2;
        Row& row = rows[axis];
        row = endless ? Row{spacing[axis], -kInfinity, kInfinity} : Row{spacing[axis], 0, count[axis] - 1, -half_span};
        row.centre = extent.reach.centre()[axis] + row.shift;
        // A copy's every point is bettered by the next copy's once it is half a spacing short of the query.
        row.candidates = 2 * std::ceil(extent.reach.size()[axis] / (2 * row.spacing) + 0.5);
        row.candidates = std::min(row.candidates, 2 * (row.last - row.first) + 1);
        extent.cost *= row.candidates;
        extent.reach.min[axis] -= endless ? kInfinity : half_span;
        extent.reach.max[axis] += endless ? kInfinity : half_span;
        extent.frame.min[axis] -= half_span;
        extent.frame.max[axis] += half_span;
    }
    return std::make_shared<Repeated>(extent, std::move(shape), rows);
}

}  // namespace kiln::scene
