#pragma once

// A scene is a graph of nodes, each of which answers for a batch of points. 2D shapes are asked at z = 0.
// A node's value never overstates the distance to its surface, and its bits never depend on the rest of the batch.

#include <array>
#include <cstddef>
#include <memory>

#include "core/geometry.h"
#include "scene/material.h"

namespace kiln::scene {

inline constexpr int kBatch = 256;
/// Kernels work on whole vectors, so every array has room for this many numbers after its last.
inline constexpr int kLanes = 8;

struct Points {
    const double* x;
    const double* y;
    const double* z;
    int count;

    Vec3 operator[](int i) const { return {x[i], y[i], z[i]}; }
    Points part(int first, int size) const { return {x + first, y + first, z + first, size}; }
};

/// Points that are being filled in.
struct PointBuffer {
    double* x;
    double* y;
    double* z;

    void set(int i, const Vec3& point) const { x[i] = point.x, y[i] = point.y, z[i] = point.z; }
    Points first(int count) const { return {x, y, z, count}; }
};

struct Answers {
    double* distance;
    Material* material;  ///< Null where only distances are wanted.

    Answers from(int first) const { return {distance + first, material == nullptr ? nullptr : material + first}; }
};

/// What is known of a node without evaluating it.
struct Extent {
    /// Outside this box, which may be infinite, the node's value is at least `slope` times the distance to it.
    Box reach;
    double slope = 1;
    /// The finite part that is worth looking at. Empty for a plane.
    Box frame;
    /// Roughly the most primitives that one point visits.
    double cost = 1;
    /// The coarsest volume within; 0 where there is none.
    double voxel_size = 0;

    void add(const Extent& other);
    /// Allows for values that fall by `amount`.
    void grow(double amount);

    /// Whether the node's value at `point` is certainly above `limit`.
    bool beyond(const Vec3& point, double limit) const {
        const Vec3 gap = kCullMargin * slope * (point - reach.closest(point));
        limit = std::max(limit, 0.0);
        return glm::dot(gap, gap) > limit * limit;
    }

    /// Keeps rounding from culling a node that would have changed a value.
    static constexpr double kCullMargin = 1 - 1e-6;
};

class Node {
public:
    explicit Node(const Extent& extent) : extent_(extent) {}
    virtual ~Node() = default;

    const Extent& extent() const { return extent_; }
    virtual void evaluate(const Points& points, const Answers& out) const = 0;

private:
    Extent extent_;
};

using Shape = std::shared_ptr<const Node>;

/// Lends arrays for one batch from the thread's stack of them, until it is destroyed.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    ~Scratch();

    double* numbers();
    PointBuffer points() { return {numbers(), numbers(), numbers()}; }
    /// With materials if `model` has them.
    Answers answers_like(const Answers& model);

private:
    struct Pool;

    Pool& pool_;
    std::size_t numbers_before_;
    std::size_t materials_before_;
};

/// Some points of a batch, packed together for a node that the others do not need.
class Subset {
public:
    explicit Subset(const Answers& model) : points_(scratch_.points()), answers_(scratch_.answers_like(model)) {}

    void add(int index, const Vec3& point) {
        indices_[count_] = static_cast<short>(index);
        points_.set(count_++, point);
    }

    /// Evaluates `node`, lowers `out` to its answers, and empties the subset.
    void lower(const Node& node, const Answers& out);

private:
    Scratch scratch_;
    PointBuffer points_;
    Answers answers_;
    std::array<short, kBatch> indices_;
    int count_ = 0;
};

/// A value as it leaves the scene. Instruction sets disagree on the sign of a zero, which adding zero removes.
inline float stored_value(double value) { return static_cast<float>(value) + 0.0F; }

/// z for a batch of 2D points.
const double* zeros();

/// Marks `count` answers as having no material yet.
inline void leave_unpainted(const Answers& out, int count) {
    if (out.material != nullptr) std::fill_n(out.material, count, Material{});
}

}  // namespace kiln::scene
