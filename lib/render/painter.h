#pragma once

#include <optional>
#include <vector>

#include "render/bounce.h"
#include "render/picture.h"

namespace kiln::render {

/// Gives the colour of any pixel of a picture.
class Painter {
public:
    /// Measures the light all over the picture, which takes much of the time.
    Painter(const World& world, const Stage& stage, const PictureOptions& options, const Progress& progress);

    /// The mean of `samples` places in each pixel.
    std::vector<Rgba> paint(std::span<const Pixel> pixels, int samples) const;

private:
    void paint_over(std::span<const glm::dvec2> places, std::span<Rgba> colors) const;
    void paint_shaded(Sightings seen, std::span<Rgba> colors) const;
    /// As `Lighting::visibility`, from the probes where they suffice.
    std::vector<float> visibility(std::span<const Surface> surfaces) const;

    const World& world_;
    PictureOptions options_;
    Viewfinder viewfinder_;
    Lighting lighting_;
    Backdrop backdrop_;
    std::optional<Probes> probes_;
    std::optional<BouncedLight> bounced_;
};

}  // namespace kiln::render
