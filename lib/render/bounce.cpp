#include "render/bounce.h"

#include <array>
#include <cmath>
#include <numbers>

namespace kiln::render {
namespace {

constexpr int kPeriod = 4;
constexpr int kRaysPerProbe = 16;
constexpr int kDirections = kPeriod * kPeriod * kRaysPerProbe;
constexpr int kProbeRows = 240;
/// So few directions would turn a small, bright surface into blotches.
constexpr float kBrightest = 2;

/// A point of a Fibonacci spiral, which covers the sphere evenly.
Vec3 spiral_point(int index) {
    const double height = 1 - (2 * index + 1.0) / kDirections;
    const double angle = index * 2 * std::numbers::pi / std::numbers::phi;
    const double radius = std::sqrt(1 - height * height);
    return {radius * std::cos(angle), height, radius * std::sin(angle)};
}

/// Red, green and blue for each surface.
std::vector<float> gather(const World& world, const Lighting& lighting, std::span<const Surface> surfaces,
                          std::span<const Pixel> places) {
    const std::vector<Footing> footings = footings_of(world, surfaces);
    std::vector<float> sums(3 * footings.size());
    for (int round = 0; round < kRaysPerProbe; ++round) {
        Sightings met;
        for (std::size_t k = 0; k < footings.size(); ++k) {
            const Pixel phase = places[k] % kPeriod;
            const Vec3 offset = spiral_point((round * kPeriod + phase.y) * kPeriod + phase.x);
            // A normal plus a point of the sphere is distributed as the cosine.
            met.rays.push_back({footings[k].position, glm::normalize(footings[k].normal + 0.999 * offset)});
        }
        met.surfaces = world.trace(met.rays);
        const std::vector<std::size_t> owners = met.keep_contacts();
        const std::vector<Color> light = lighting.scattered(met.surfaces);
        for (std::size_t k = 0; k < light.size(); ++k)
            for (int c = 0; c < 3 && met.surfaces[k].kind == Surface::Kind::kSolid; ++c)
                sums[3 * owners[k] + c] += std::min(light[k][c], kBrightest) / kRaysPerProbe;
    }
    return sums;
}

}  // namespace

BouncedLight::BouncedLight(const Viewfinder& viewfinder, const Lighting& lighting, const Progress& progress)
    : probes_(
          viewfinder, 1 + viewfinder.height() / kProbeRows, 3,
          [&](auto surfaces, auto places) { return gather(viewfinder.world(), lighting, surfaces, places); },
          progress) {}

Color BouncedLight::at(const Surface& surface) const {
    std::array<float, 3> light{};
    // A tent one period wide each way gives every phase of the pattern the same weight.
    probes_.average(surface, kPeriod, light);
    return {light[0], light[1], light[2]};
}

}  // namespace kiln::render
