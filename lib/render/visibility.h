#pragma once

// How much of a light, and of the sky, a surface sees. Both come from distances and take no random samples, so they
// have no noise.

#include <span>
#include <vector>

#include "render/world.h"

namespace kiln::render {

/// A place just off a surface, clear of its bumps, from which light is looked for.
struct Footing {
    Vec3 position;
    Vec3 normal;
    double lift;     ///< The height above the surface.
    double stretch;  ///< True distances over the field's values here; above 1 where those are only bounds.
    bool on_ground;
};

std::vector<Footing> footings_of(const World& world, std::span<const Surface> surfaces);

/// The unit direction to a light, and the distance to it.
Ray ray_to(const Light& light, const Vec3& from);

/// From 0 in full shadow, and on faces that are turned away, to 1.
std::vector<float> shadows(const World& world, std::span<const Footing> footings, const Light& light);

/// From 0 in a crack to 1 in the open.
std::vector<float> openness(const World& world, std::span<const Footing> footings);

}  // namespace kiln::render
