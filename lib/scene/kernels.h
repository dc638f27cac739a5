#pragma once

// The vectorized loops behind the nodes. They use only operations that IEEE 754 rounds exactly, and no fused ones,
// so every instruction set gives the same bits.

#include <array>
#include <span>

#include <glm/mat3x3.hpp>

#include "scene/shapes.h"

namespace kiln::scene {

struct Primitive {
    enum class Kind { kSphere, kBox, kPlane, kCapsule, kCylinder, kCone, kTorus };

    Kind kind;
    /// Box: half the size, less `rounding`. Plane: the normal. Capsule: from one end to the other.
    /// Cylinder, cone and torus: the radius, half the height, and the top radius.
    Vec3 size{0};
    double rounding = 0;
    Vec3 origin{0};
};

struct Segment {
    Vec2 from;
    Vec2 to;
};

/// The reach of up to `kLanes` nodes, by axis.
struct alignas(64) BoxPack {
    std::array<std::array<double, kLanes>, 3> min;
    std::array<std::array<double, kLanes>, 3> max;
    std::array<double, kLanes> slope;
};

struct ShapeKernels {
    void (*primitive)(const Primitive& shape, const Points& points, double* out);
    /// The distance to the nearest of `segments`.
    void (*segments)(std::span<const Segment> segments, const Points& points, double* out);
    /// Negates the values of the points inside a polygon.
    void (*polygon_sign)(std::span<const Vec2> corners, const Points& points, double* values);
    /// Turns a profile's distances into those of its extrusion.
    void (*extrude)(const double* z, double half_depth, double rounding, int count, double* values);
    /// Each point's distance from the y axis.
    void (*radii)(const Points& points, double* out);
    /// Adds noise to `values`, and divides by `stretch` as far as the amplitude allows.
    void (*roughen)(const Noise& noise, double stretch, const Points& points, double* values);
};

struct CombineKernels {
    /// `matrix * (point - origin)`.
    void (*transform)(const glm::dmat3& matrix, const Vec3& origin, const Points& points, const PointBuffer& out);
    /// `(fold ? |value| : value) * factor + addend`.
    void (*rescale)(bool fold, double factor, double addend, int count, double* values);
    void (*mix)(const double* other, double amount, int count, double* values);
    /// Lowers `nearest` to `values`, and returns the largest that is left.
    double (*keep_nearest)(const double* values, int count, double* nearest);
    /// Lowers `nearest`, the minimum of `layers`, to their smooth minimum, and turns each layer into its weights.
    void (*smooth_minimum)(std::span<const Answers> layers, const Blend& blend, int count, double* nearest);
    /// For each box, the square of a lower bound of its node's value anywhere in `region`.
    void (*box_gaps)(const BoxPack& boxes, const Box& region, double* out);
};

const ShapeKernels& shape_kernels();
const CombineKernels& combine_kernels();

/// The steepest that one octave of noise can be, per wavelength and amplitude: twice the top slope of its fade.
inline constexpr double kNoiseSlope = 3.75;

}  // namespace kiln::scene
