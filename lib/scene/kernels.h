#pragma once

// The vectorized loops behind the nodes. They use only operations that IEEE 754 rounds exactly, and no fused ones,
// so every instruction set gives the same bits.

#include <array>
#include <span>

#include <glm/mat3x3.hpp>

#include "scene/shapes.h"

namespace kiln::scene {

struct Primitive {
    enum Kind { kSphere, kBox, kPlane, kCapsule, kCylinder, kCone, kTorus };

    /// Places in `numbers`.
    enum Number {
        /// Three. Box: half the size, less the rounding. Plane: the normal. Capsule: from one end to the other.
        /// Cylinder, cone and torus: the radius, half the height, and the top radius.
        kSize = 0,
        kRounding = 3,
        kPerSquare,  ///< One over the squared length of a capsule's axis or a cone's side, or 0.
        kScale,
        kOrigin,                 ///< Three.
        kToLocal = kOrigin + 3,  ///< A matrix, by rows.
        kNumbers = kToLocal + 9
    };

    Kind kind;
    std::array<double, kNumbers> numbers;
    bool turned;  ///< Whether the matrix changes anything.
};

/// `kLanes` primitives. A lone point fills a vector by meeting them all at once.
struct alignas(64) PrimitivePack {
    std::array<std::array<double, kLanes>, Primitive::kNumbers> numbers;
    std::array<double, kLanes> kinds;
    unsigned present;  ///< A bit for each kind.
};

struct Segment {
    Vec2 from;
    Vec2 to;
};

struct Octave {
    double frequency_step;  ///< Its frequency over that of the octave before, or over 1.
    double amplitude;
    double remaining;  ///< The sum of the later amplitudes.
    double flatten;    ///< One over the steepest slope of the shape with the octaves up to this.
    std::uint32_t seed;
};

/// The reach of up to `kLanes` nodes, by axis.
struct alignas(64) BoxPack {
    std::array<std::array<double, kLanes>, 3> min;
    std::array<std::array<double, kLanes>, 3> max;
    std::array<double, kLanes> slope;
};

struct ShapeKernels {
    void (*primitive)(const Primitive& shape, const Points& points, double* out);
    /// Lowers `nearest` to the least of the pack's distances, and returns the largest that is left.
    double (*pack)(const PrimitivePack& pack, const Points& points, double* nearest);
    /// The distance to the nearest of `segments`.
    void (*segments)(std::span<const Segment> segments, const Points& points, double* out);
    /// Negates the values of the points inside a polygon.
    void (*polygon_sign)(std::span<const Vec2> corners, const Points& points, double* values);
    /// Turns a profile's distances into those of its extrusion.
    void (*extrude)(const double* z, double half_depth, double rounding, int count, double* values);
    /// Each point's distance from the y axis.
    void (*radii)(const Points& points, double* out);
    /// Adds noise to `values`, and scales them so that they still never overstate a distance.
    void (*roughen)(std::span<const Octave> octaves, const Points& points, double* values);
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
    /// Returns a bit for each that is no more than `limit`, and above those the bits of the least.
    unsigned (*box_gaps)(const BoxPack& boxes, const Box& region, double limit, double* out);
};

inline double inverse_or_zero(double value) { return value > 0 ? 1 / value : 0; }

const ShapeKernels& shape_kernels();
const CombineKernels& combine_kernels();

/// The steepest that one octave of noise can be, per wavelength and amplitude: twice the top slope of its fade.
inline constexpr double kNoiseSlope = 3.75;

}  // namespace kiln::scene
