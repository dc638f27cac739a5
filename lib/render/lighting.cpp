#include "render/lighting.h"

#include <algorithm>
#include <cmath>

namespace kiln::render {
namespace {

/// The camera's right, the vertical, and the level direction towards the camera, weighted.
Vec3 relative_to(const Camera& camera, double right, double up, double back) {
    const Vec3 vertical(0, 1, 0);
    return glm::normalize(right * camera.right() + up * vertical + back * glm::cross(camera.right(), vertical) +
                          1e-3 * camera.up());
}

/// What `light` gives a face that is turned to it, at the start of `ray`.
Color arriving(const Light& light, const Ray& ray) {
    if (light.is_sun) return light.color;
    return light.color / static_cast<float>(ray.reach * ray.reach + light.softness * light.softness);
}

Color fresnel(const Material& material, float cosine, float ceiling = 1) {
    const Color head_on = glm::mix(Color(0.04F), material.color, material.metallic);
    const float grazing = 1 - std::clamp(cosine, 0.0F, 1.0F);
    const float squared = grazing * grazing;
    return head_on + (glm::max(Color(ceiling), head_on) - head_on) * (squared * squared * grazing);
}

/// The GGX distribution with Kelemen's shadowing term, times pi as the diffuse colour is.
Color highlight(const Material& material, const Vec3f& normal, const Vec3f& to_eye, const Vec3f& to_light) {
    const Vec3f half = glm::normalize(to_eye + to_light + 1e-6F * normal);
    const float width = std::max(material.roughness * material.roughness, 0.03F);
    const float along = glm::dot(normal, half);
    const float spread = width / (along * along * (width * width - 1) + 1);
    const float cosine = std::max(glm::dot(to_light, half), 0.3F);
    return fresnel(material, cosine) * (spread * spread / (4 * cosine * cosine));
}

}  // namespace

Light sun_towards(const Vec3& direction) { return {true, direction, Color(1.32F, 1.16F, 0.94F), 0.07}; }

Lighting::Lighting(const World& world, const Stage& stage)
    : world_(world),
      lights_(stage.lights.value_or(std::vector{sun_towards(relative_to(world.camera(), -0.78, 0.85, 0.12))})),
      sky_(stage.sky),
      fill_direction_(relative_to(world.camera(), 0.7, 0.25, 0.65)) {}

Color Lighting::ambient(const Vec3f& direction) const {
    // From below comes light that the ground has warmed and dimmed.
    const Color below = Color(0.27F, 0.22F, 0.18F) * sky_.g;
    return glm::mix(below, 0.48F * sky_, 0.5F + 0.5F * direction.y) *
           (0.9F + 0.4F * glm::dot(direction, fill_direction_));
}

std::vector<float> Lighting::visibility(std::span<const Surface> surfaces) const {
    const std::vector<Footing> footings = footings_of(world_, surfaces);
    std::vector<float> visible(footings.size() * channels());
    for (int channel = 0; channel < channels(); ++channel) {
        const std::vector<float> shares =
            channel == 0 ? openness(world_, footings) : shadows(world_, footings, lights_[channel - 1]);
        for (std::size_t i = 0; i < shares.size(); ++i) visible[i * channels() + channel] = shares[i];
    }
    return visible;
}

Color Lighting::shade(const Surface& surface, const Vec3f& along, std::span<const float> visible,
                      const Color& bounced) const {
    const Vec3f& normal = surface.normal;
    const Material& material = surface.material;
    // Some light finds its way into any crack.
    const float open = 0.15F + 0.85F * visible[0];
    Color unshaded = ambient(normal);
    Color diffuse = unshaded * open + bounced;
    Color shine(0);
    for (std::size_t i = 0; i < lights_.size(); ++i) {
        const Ray ray = ray_to(lights_[i], surface.position);
        const Color given = arriving(lights_[i], ray) * std::max(0.0F, glm::dot(normal, Vec3f(ray.direction)));
        // A little occlusion in direct light keeps small shapes legible.
        const Color received = given * (visible[i + 1] * (0.6F + 0.4F * visible[0]));
        unshaded += given;
        diffuse += received;
        shine += received * highlight(material, normal, -along, ray.direction);
    }
    if (surface.kind == Surface::Kind::kGround) return (diffuse + 1e-6F) / (unshaded + 1e-6F);

    // A smooth surface mirrors the horizon; a rough one blurs it away.
    const Vec3f mirrored = glm::reflect(along, normal);
    const float horizon = std::clamp(mirrored.y / (0.05F + material.roughness), -1.0F, 1.0F);
    shine += ambient({mirrored.x, horizon, mirrored.z}) * ((1.5F + 0.7F * horizon) * open) *
             fresnel(material, -glm::dot(along, normal), 1 - material.roughness);
    return material.color * (diffuse * (1 - material.metallic) + material.emission) + shine;
}

std::vector<Color> Lighting::scattered(std::span<const Surface> surfaces) const {
    const std::vector<Footing> footings = footings_of(world_, surfaces);
    std::vector<Color> colors(surfaces.size());
    for (std::size_t i = 0; i < surfaces.size(); ++i)
        colors[i] = 0.5F * ambient(surfaces[i].normal) + surfaces[i].material.emission;
    for (const Light& light : lights_) {
        const std::vector<float> lit = shadows(world_, footings, light);
        for (std::size_t i = 0; i < surfaces.size(); ++i) {
            const Ray ray = ray_to(light, surfaces[i].position);
            colors[i] +=
                arriving(light, ray) * lit[i] * std::max(0.0F, glm::dot(surfaces[i].normal, Vec3f(ray.direction)));
        }
    }
    for (std::size_t i = 0; i < surfaces.size(); ++i) colors[i] *= surfaces[i].material.color;
    return colors;
}

}  // namespace kiln::render
