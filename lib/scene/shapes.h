#pragma once

// The vocabulary of scenes. Primitives are centred on the origin, with y as their axis.

#include <cstdint>
#include <span>
#include <vector>

#include <glm/vec2.hpp>

#include "formats/png.h"
#include "scene/node.h"

namespace kiln::scene {

using Vec2 = glm::dvec2;

/// Also a circle.
Shape sphere(double radius);
Shape box(const Vec3& size, double corner_radius);
Shape rectangle(const Vec2& size, double corner_radius);
/// Solid behind the plane through the origin.
Shape plane(const Vec3& normal);
/// Also a segment.
Shape capsule(const Vec3& from, const Vec3& to, double radius);
Shape cylinder(double radius, double height, double corner_radius);
Shape cone(double bottom_radius, double top_radius, double height);
Shape torus(double radius, double tube_radius);

/// Filled by the even-odd rule.
Shape polygon(std::vector<Vec2> corners);
/// The part of a picture that is more than half covered, centred, one unit to a pixel. Null where there is none.
/// Throws InputError where the outline is too long.
Shape mask(const Image8& coverage);

enum class BlendCurve { kQuadratic, kCubic };

/// Rounds a joint wherever the shapes' distances differ by less than `width`.
struct Blend {
    double width = 0;
    BlendCurve curve = BlendCurve::kQuadratic;
};

Shape unite(std::vector<Shape> shapes, const Blend& blend = {});
Shape intersect(std::vector<Shape> shapes, const Blend& blend = {});
/// Swaps solid and air.
Shape complement(Shape shape);
Shape morph(Shape from, Shape to, double amount);

Shape offset(Shape shape, double amount);
/// A wall centred on the surface.
Shape shell(Shape shape, double thickness);
/// Gives `material` to the parts that have none.
Shape paint(Shape shape, const Material& material);
/// Along z, centred.
Shape extrude(Shape profile, double depth, double corner_radius);
/// About y.
Shape revolve(Shape profile);

/// Scaled, then turned about x, y and z in that order, then moved.
struct Placement {
    Vec3 scale{1};  ///< No component is zero; a negative one mirrors.
    Vec3 turn{0};   ///< Degrees, counter-clockwise seen from the axis's positive end.
    Vec3 move{0};
};

Shape place(Shape shape, const Placement& placement);

/// Copies `spacing` apart, centred on the origin. A spacing of 0 leaves an axis alone; a count of 0 is endless.
/// The shape is finite along every repeated axis.
Shape repeat(Shape shape, const Vec3& spacing, const Vec3& count);

struct Noise {
    double amplitude = 1;   ///< The most that the surface moves.
    double wavelength = 1;  ///< Of the first octave; each further one has half.
    int octaves = 4;
    double gain = 0.5;  ///< An octave's amplitude over that of the one before.
    std::uint32_t seed = 0;
};

Shape roughen(Shape shape, const Noise& noise);

}  // namespace kiln::scene
