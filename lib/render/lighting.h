#pragma once

#include <span>
#include <vector>

#include "render/visibility.h"

namespace kiln::render {

/// The default sun, in a unit direction.
Light sun_towards(const Vec3& direction);

/// The lights of a picture, and what they do to a surface.
class Lighting {
public:
    Lighting(const World& world, const Stage& stage);

    void brighten_sky(float factor) { sky_ *= factor; }

    /// The numbers that `visibility` gives a surface.
    int channels() const { return 1 + static_cast<int>(lights_.size()); }

    /// For each surface, how much it sees of the sky and then of each light.
    std::vector<float> visibility(std::span<const Surface> surfaces) const;

    /// The light that leaves a surface back along the ray that met it. For the ground it is the share of the open
    /// ground's light instead.
    Color shade(const Surface& surface, const Vec3f& along, std::span<const float> visible, const Color& bounced) const;

    /// The light that each surface scatters to others: cheaper, and the same in every direction.
    std::vector<Color> scattered(std::span<const Surface> surfaces) const;

private:
    Color ambient(const Vec3f& direction) const;

    const World& world_;
    std::vector<Light> lights_;
    Color sky_;
    Vec3f fill_direction_;  ///< The sky is brighter behind the camera, so that shaded faces still differ.
};

}  // namespace kiln::render
