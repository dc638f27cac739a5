#include "render/probes.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln::render {

Probes::Probes(const Viewfinder& viewfinder, int spacing, int channels, const Measure& measure,
               const Progress& progress)
    : world_(viewfinder.world()),
      spacing_(spacing),
      sites_((viewfinder.width() + spacing - 1) / spacing, (viewfinder.height() + spacing - 1) / spacing, 1),
      values_(sites_.width, sites_.height, channels) {
    const glm::dvec2 last_place = glm::dvec2(viewfinder.width(), viewfinder.height()) - 0.5;
    const auto measure_tile = [&](std::span<const Pixel> tile) {
        std::vector<glm::dvec2> places;
        for (const Pixel& at : tile) places.push_back(glm::min((glm::dvec2(at) + 0.5) * double(spacing), last_place));
        Sightings seen = viewfinder.look(places);
        std::vector<Pixel> contacts;
        for (const std::size_t i : seen.keep_contacts()) contacts.push_back(tile[i]);
        if (contacts.empty()) return;
        const std::vector<float> values = measure(seen.surfaces, contacts);
        for (std::size_t k = 0; k < contacts.size(); ++k) {
            const Surface& surface = seen.surfaces[k];
            *sites_.pixel(contacts[k].x, contacts[k].y) = {surface.position, surface.normal, surface.kind};
            std::copy_n(&values[k * channels], channels, values_.pixel(contacts[k].x, contacts[k].y));
        }
    };
    for_each_tile(sites_.width, sites_.height, measure_tile, progress);
}

template <class Visit>
void Probes::for_each_near(const Surface& surface, int radius, Visit&& visit) const {
    const Vec3 place = world_.camera().project(surface.position);
    if (!(place.z > 0)) return;
    const glm::dvec2 centre = glm::dvec2(place) / double(spacing_) - 0.5;
    const Pixel before = Pixel(centre + 1.0) - 1;
    const Pixel first = glm::max(before + 1 - radius, 0);
    const Pixel last = glm::min(before + radius, Pixel(sites_.width, sites_.height) - 1);
    const Vec3 per_height = Vec3(surface.normal) / (spacing_ * world_.camera().footprint(place.z));
    for (int y = first.y; y <= last.y; ++y)
        for (int x = first.x; x <= last.x; ++x) {
            const Site& site = *sites_.pixel(x, y);
            visit(site, values_.pixel(x, y),
                  static_cast<float>((radius - std::abs(x - centre.x)) * (radius - std::abs(y - centre.y))),
                  static_cast<float>(glm::dot(site.position - surface.position, per_height)));
        }
}

bool Probes::interpolate(const Surface& surface, float contrast, std::span<float> out) const {
    std::ranges::fill(out, 0.0F);
    const float* first = nullptr;
    float total = 0;
    int count = 0;
    bool agree = true;
    for_each_near(surface, 1, [&](const Site& site, const float* values, float tent, float height) {
        if (site.kind != surface.kind || std::abs(height) > 0.6F || glm::dot(site.normal, surface.normal) < 0.96F)
            return;
        if (count++ == 0) first = values;
        const float weight = tent + 1e-3F;
        for (std::size_t c = 0; c < out.size(); ++c) {
            agree &= std::abs(values[c] - first[c]) <= contrast;
            out[c] += weight * values[c];
        }
        total += weight;
    });
    if (count < 2 || !agree) return false;
    for (float& value : out) value /= total;
    return true;
}

float Probes::mean(int channel) const {
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i < sites_.values.size(); ++i) {
        sum += values_.values[i * values_.channels + channel];
        count += sites_.values[i].kind == Surface::Kind::kNothing ? 0 : 1;
    }
    return static_cast<float>(sum / std::max(count, 1.0));
}

void Probes::average(const Surface& surface, int radius, std::span<float> out) const {
    std::ranges::fill(out, 0.0F);
    float total = 1e-12F;
    for_each_near(surface, radius, [&](const Site& site, const float* values, float tent, float height) {
        const auto fourth = [](float value) { return value * value * value * value; };
        const float weight =
            tent * fourth(std::max(0.0F, glm::dot(site.normal, surface.normal))) / (1 + fourth(height / 2));
        for (std::size_t c = 0; c < out.size(); ++c) out[c] += weight * values[c];
        total += weight;
    });
    for (float& value : out) value /= total;
}

}  // namespace kiln::render
