#pragma once

#include <vector>

#include "formats/png.h"
#include "render/tiles.h"
#include "render/world.h"

namespace kiln::render {

/// Rays, and what each met.
struct Sightings {
    std::vector<Ray> rays;
    std::vector<Surface> surfaces;

    /// Drops the rays that met nothing, and returns the former places of the rest.
    std::vector<std::size_t> keep_contacts();
};

/// Traces the camera's rays. One cone for each block of pixels first finds how far all of its rays are clear.
class Viewfinder {
public:
    /// Without `cones`, every ray walks the whole way.
    Viewfinder(const World& world, int width, int height, bool cones = true);

    const World& world() const { return world_; }
    int width() const { return width_; }
    int height() const { return height_; }

    /// Whether no ray through a pixel can meet anything.
    bool is_empty(const Pixel& pixel) const { return !world_.ground() && std::isinf(clear_until(pixel)); }

    /// What is seen at places in the picture.
    Sightings look(std::span<const glm::dvec2> places) const;

private:
    double clear_until(const Pixel& pixel) const { return *clear_.pixel(pixel.x >> shift_, pixel.y >> shift_); }
    /// Carries the cones on from larger blocks to those of `1 << shift` pixels a side.
    void narrow_to(int shift);

    const World& world_;
    int width_;
    int height_;
    int shift_ = 30;
    Image<double> clear_{1, 1, 1};
};

}  // namespace kiln::render
