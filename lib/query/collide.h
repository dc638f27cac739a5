#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "field/field.h"

namespace kiln {

struct CollideOptions {
    double height = 0;               ///< Above 0, a capsule of this height stands on each point.
    double step = 0;                 ///< What is less high than this above a capsule's point does not count.
    double buffer = 0;               ///< A body with less clearance is near.
    std::optional<double> ground{};  ///< There must be a surface within this distance below the body.
    Vec3 up{0, 1, 0};
};

/// A sphere or capsule at one point, or swept along several.
struct Body {
    std::string name;
    std::vector<Vec3> points;
    std::vector<double> radii;  ///< One for each point. A leg has the larger of its ends'.
};

/// From best to worst.
enum class Verdict { kClear, kNear, kNoGround, kHit, kOutside };
constexpr auto spellings(Verdict) { return std::array{"clear", "near", "no-ground", "hit", "outside"}; }

/// A body's closest approach to the level.
struct Collision {
    Verdict verdict = Verdict::kClear;
    double clearance = kInfinity;  ///< As the field has it; minus the depth of a hit.
    double assured = kInfinity;    ///< The real clearance is no less. The verdict follows this.
    Vec3 position{0};              ///< The body's point then, or where it is outside or has no ground.
    Vec3 contact{0};               ///< On the surface.
    Vec3 normal{0, 1, 0};
    Vec3 push{0};         ///< Moves a body at `position` out of a hit.
    std::size_t leg = 0;  ///< Of a path, from 0.
    bool estimate = false;
};

/// A body that touches the real surface is never clear or near, whatever interpolation or estimates make of it.
Collision collide(const Field& field, const Body& body, const CollideOptions& options);

}  // namespace kiln
