#include "render/painter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::render {
namespace {

/// Where in its pixel a sample lies. No two share a row or a column: the rows follow the golden ratio's order.
std::vector<glm::dvec2> sample_offsets(int count) {
    std::vector<int> columns(count);
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::sort(columns, {}, [](int column) { return glm::fract(0.5 + column * std::numbers::phi); });
    std::vector<glm::dvec2> offsets(count);
    for (int row = 0; row < count; ++row) offsets[row] = (glm::dvec2(columns[row], row) + 0.5) / double(count);
    return offsets;
}

Color heat(int steps) {
    static const std::array<Color, 5> kRamp{
        {{0, 0, 0.02F}, {0.09F, 0.01F, 0.22F}, {0.6F, 0.04F, 0.12F}, {0.95F, 0.4F, 0.02F}, {1, 1, 0.7F}}};
    // Each colour of the ramp takes four times the steps of the one before.
    const float place = std::min(std::log2(1.0F + static_cast<float>(steps)) / 2, 3.999F);
    return glm::mix(kRamp[static_cast<int>(place)], kRamp[static_cast<int>(place) + 1], glm::fract(place));
}

}  // namespace

Painter::Painter(const World& world, const Stage& stage, const PictureOptions& options, const Progress& progress)
    : world_(world),
      options_(options),
      viewfinder_(world, options.width, options.height, options.mode != Mode::kSteps),
      lighting_(world, stage),
      backdrop_(backdrop_of(stage, options.transparent)) {
    if (options.mode == Mode::kNormals && !options.transparent) backdrop_ = {{0, 0, 0, 1}, {0, 0, 0, 1}};

    if (options.mode != Mode::kShaded) return;
    const double first_share = stage.bounce ? 0.2 : 1;
    probes_.emplace(
        viewfinder_, std::max(2, options.height / 540), lighting_.channels(),
        [&](auto surfaces, auto) { return lighting_.visibility(surfaces); }, part_of(progress, 0, first_share));
    // Indoors the default sun may light nothing that the camera sees.
    if (!stage.lights) lighting_.brighten_sky(std::max(1.0F, 2.2F - 5 * probes_->mean(1)));
    if (stage.bounce) bounced_.emplace(viewfinder_, lighting_, part_of(progress, first_share, 1));
}

std::vector<Rgba> Painter::paint(std::span<const Pixel> pixels, int samples) const {
    constexpr std::size_t kBatch = 256;
    const std::vector<glm::dvec2> offsets = sample_offsets(samples);
    const double per_row = 1.0 / options_.height;
    const float share = 1.0F / static_cast<float>(samples);
    std::vector<Rgba> means(pixels.size());
    std::vector<Rgba*> owners;
    std::vector<glm::dvec2> places;
    std::vector<Rgba> colors;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const Rgba backdrop = backdrop_.at((pixels[i].y + 0.5) * per_row);
        if (viewfinder_.is_empty(pixels[i])) {
            means[i] = backdrop;
        } else {
            for (const glm::dvec2& offset : offsets) {
                owners.push_back(&means[i]);
                places.push_back(glm::dvec2(pixels[i]) + offset);
                colors.push_back(backdrop);
            }
        }
        if (places.empty() || (places.size() < kBatch && i + 1 < pixels.size())) continue;
        paint_over(places, colors);
        for (std::size_t k = 0; k < owners.size(); ++k) *owners[k] += colors[k] * share;
        owners.clear();
        places.clear();
        colors.clear();
    }
    return means;
}

void Painter::paint_over(std::span<const glm::dvec2> places, std::span<Rgba> colors) const {
    Sightings seen = viewfinder_.look(places);
    if (options_.mode == Mode::kShaded) return paint_shaded(std::move(seen), colors);
    if (options_.mode == Mode::kOcclusion) {
        const std::vector<std::size_t> contacts = seen.keep_contacts();
        const std::vector<float> open = openness(world_, footings_of(world_, seen.surfaces));
        for (std::size_t k = 0; k < open.size(); ++k) colors[contacts[k]] = {Color(open[k] * open[k]), 1};
        return;
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Surface& surface = seen.surfaces[i];
        if (surface.kind == Surface::Kind::kNothing && (options_.mode != Mode::kSteps || options_.transparent))
            continue;
        if (options_.mode == Mode::kDiffuse) {
            const float facing = std::abs(glm::dot(surface.normal, Vec3f(seen.rays[i].direction)));
            colors[i] = {surface.material.color * (facing * options_.exposure), 1};
        } else {
            colors[i] = {options_.mode == Mode::kSteps ? heat(surface.steps) : 0.5F * surface.normal + 0.5F, 1};
        }
    }
}

std::vector<float> Painter::visibility(std::span<const Surface> surfaces) const {
    constexpr float kContrast = 0.1F;
    const std::size_t channels = lighting_.channels();
    std::vector<float> visible(surfaces.size() * channels);
    std::vector<std::size_t> unsure;
    std::vector<Surface> rest;
    for (std::size_t i = 0; i < surfaces.size(); ++i) {
        if (probes_->interpolate(surfaces[i], kContrast, {&visible[i * channels], channels})) continue;
        unsure.push_back(i);
        rest.push_back(surfaces[i]);
    }
    if (rest.empty()) return visible;
    const std::vector<float> measured = lighting_.visibility(rest);
    for (std::size_t k = 0; k < unsure.size(); ++k)
        std::copy_n(&measured[k * channels], channels, &visible[unsure[k] * channels]);
    return visible;
}

void Painter::paint_shaded(Sightings seen, std::span<Rgba> colors) const {
    const std::vector<std::size_t> contacts = seen.keep_contacts();
    const std::vector<float> visible = visibility(seen.surfaces);
    const std::size_t channels = lighting_.channels();
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        const Surface& surface = seen.surfaces[k];
        const Color light = lighting_.shade(surface, seen.rays[k].direction, {&visible[k * channels], channels},
                                            bounced_ ? bounced_->at(surface) : Color(0));
        Rgba& color = colors[contacts[k]];
        if (surface.kind == Surface::Kind::kGround) {
            // The ground is the backdrop with shadows on it, so it has no edge.
            color = options_.transparent ? Rgba(0, 0, 0, std::max(0.0F, 1 - light.g)) : color * Rgba(light, 1);
        } else {
            const float haze = world_.is_scene() ? static_cast<float>(world_.haze(surface.position)) : 0;
            color = glm::mix(Rgba(tone_mapped(light * options_.exposure), 1), color, haze);
        }
    }
}

}  // namespace kiln::render
