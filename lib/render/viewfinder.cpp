#include "render/viewfinder.h"

#include <algorithm>
#include <cmath>

namespace kiln::render {
namespace {

struct Cone {
    Ray axis;
    double* clear;  ///< How far it has come.
};

/// Advances cones that are `pixels` in radius until they nearly touch a solid, or have left everything behind.
void advance(const World& world, std::vector<Cone> cones, double pixels) {
    constexpr int kMaxSteps = 200;
    const Camera& camera = world.camera();
    const double widening = pixels * (camera.footprint(1) - camera.footprint(0));
    // The back of a baked sheet is this much nearer than its distances say.
    const double margin = 2 * world.field().voxel_size();
    std::vector<Vec3> points(cones.size());
    std::vector<Sample> samples(cones.size());
    for (int steps = 0; steps < kMaxSteps && !cones.empty(); ++steps) {
        for (std::size_t i = 0; i < cones.size(); ++i)
            points[i] = cones[i].axis.origin + *cones[i].clear * cones[i].axis.direction;
        world.sample(std::span(points).first(cones.size()), samples);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < cones.size(); ++i) {
            double& t = *cones[i].clear;
            const double radius = pixels * camera.footprint(t);
            const double room = std::max(samples[i].lower - margin, world.extent().distance(points[i])) - radius;
            t += std::max(0.0, room) / (1 + widening);
            if (t > cones[i].axis.reach)
                t = kInfinity;
            else if (room > std::max(radius / 4, margin / 2))
                cones[kept++] = cones[i];
        }
        cones.resize(kept);
    }
}

}  // namespace

std::vector<std::size_t> Sightings::keep_contacts() {
    std::vector<std::size_t> places;
    places.reserve(rays.size());
    for (std::size_t i = 0; i < rays.size(); ++i) {
        if (surfaces[i].kind == Surface::Kind::kNothing) continue;
        rays[places.size()] = rays[i];
        surfaces[places.size()] = surfaces[i];
        places.push_back(i);
    }
    rays.resize(places.size());
    surfaces.resize(places.size());
    return places;
}

Viewfinder::Viewfinder(const World& world, int width, int height, bool cones)
    : world_(world), width_(width), height_(height) {
    // A bare narrow band knows no long distances for a cone to take.
    if (!cones || !std::isinf(world.field().distance_limit())) return;
    for (const int shift : world.is_scene() ? std::vector{4, 2, 1} : std::vector{5, 3}) narrow_to(shift);
}

void Viewfinder::narrow_to(int shift) {
    const int side = 1 << shift;
    Image<double> clear((width_ + side - 1) / side, (height_ + side - 1) / side, 1);
    const Box& extent = world_.extent();
    for_each_tile(clear.width, clear.height, [&](std::span<const Pixel> blocks) {
        std::vector<Cone> cones;
        for (const Pixel& block : blocks) {
            double& t = *clear.pixel(block.x, block.y) = clear_until(block * side);
            if (std::isinf(t)) continue;
            Ray axis = world_.camera().ray((block.x + 0.5) * side, (block.y + 0.5) * side);
            axis.reach = glm::length(glm::max(extent.max - axis.origin, axis.origin - extent.min));
            cones.push_back({axis, &t});
        }
        advance(world_, std::move(cones), 0.71 * side);
    });
    clear_ = std::move(clear);
    shift_ = shift;
}

Sightings Viewfinder::look(std::span<const glm::dvec2> places) const {
    Sightings seen{std::vector<Ray>(places.size()), {}};
    std::vector<double> starts(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
        seen.rays[i] = world_.camera().ray(places[i].x, places[i].y);
        starts[i] = clear_until(places[i]);
    }
    seen.surfaces = world_.trace(seen.rays, starts);
    return seen;
}

}  // namespace kiln::render
