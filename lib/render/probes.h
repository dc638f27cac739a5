#pragma once

#include <functional>
#include <span>
#include <vector>

#include "render/viewfinder.h"

namespace kiln::render {

/// Light changes slowly over most of a picture, so it is measured at every few pixels and shared by those between.
class Probes {
public:
    /// Gives `channels` numbers for each surface, which the probe at that place of the grid sees.
    using Measure = std::function<std::vector<float>(std::span<const Surface> surfaces, std::span<const Pixel> places)>;

    /// The probes are `spacing` pixels apart.
    Probes(const Viewfinder& viewfinder, int spacing, int channels, const Measure& measure,
           const Progress& progress = {});

    /// Interpolates between the four nearest probes, leaving out those on other surfaces. False, with `out` spoilt,
    /// where too few are left or they differ by more than `contrast`.
    bool interpolate(const Surface& surface, float contrast, std::span<float> out) const;

    /// Averages the probes on the same surface under a tent that is `radius` probes wide each way.
    void average(const Surface& surface, int radius, std::span<float> out) const;

    /// Over all probes that see something.
    float mean(int channel) const;

private:
    struct Site {
        Vec3 position{0};
        Vec3f normal{0};  ///< Zero where the camera sees nothing.
        Surface::Kind kind = Surface::Kind::kNothing;
    };

    /// Calls `visit(site, values, tent, height)` for each probe under a tent. The height above the surface's tangent
    /// plane is in spacings.
    template <class Visit>
    void for_each_near(const Surface& surface, int radius, Visit&& visit) const;

    const World& world_;
    int spacing_;
    Image<Site> sites_;
    Image<float> values_;
};

}  // namespace kiln::render
