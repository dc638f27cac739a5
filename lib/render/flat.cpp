#include "render/flat.h"

#include <algorithm>
#include <cmath>

#include "render/tiles.h"

namespace kiln::render {
namespace {

/// How much of a pixel `width` across lies where the distance is negative.
float coverage(double distance, double width) {
    return static_cast<float>(std::clamp(0.5 - distance / width, 0.0, 1.0));
}

/// The same for a line along the zero level, which may be thinner than the pixel.
float line_coverage(double distance, double line_width, double width) {
    return coverage(distance - line_width / 2, width) - coverage(distance + line_width / 2, width);
}

Rgba glow_at(const Stroke& glow, const Color& fill, double distance) {
    const double rest = std::clamp(1 - distance / glow.width, 0.0, 1.0);
    return Rgba(glow.color.value_or(fill), 1) * static_cast<float>(rest * rest * rest * (0.25 + 0.6 * rest * rest));
}

/// Alternate bands, parted by lines, that fade away from the edge.
Rgba contours_at(const Stroke& contours, const Color& fill, double distance, double pixel) {
    const double bands = distance / contours.width;
    const double to_line = (bands - std::round(bands)) * contours.width;
    const double to_odd_band = (std::abs(bands / 2 - 0.75 - std::round(bands / 2 - 0.75)) - 0.25) * 2 * contours.width;
    const float line = line_coverage(to_line, std::max(pixel, contours.width / 14), pixel);
    const float band = coverage(to_odd_band, pixel);
    if (distance < 0) return Rgba(0.08F * fill, 1) * std::max(0.75F * line, 0.3F * (1 - band));
    const auto fade = static_cast<float>(1 / (1 + bands * bands / 16));
    return Rgba(contours.color.value_or(fill), 1) * fade * std::max(0.85F * line, 0.22F - 0.14F * band);
}

/// `to_edge` is the distance over its slope, which keeps edges even where the distance is only a bound.
Rgba styled(const FlatStyle& style, const Color& fill, double distance, double to_edge, double pixel) {
    Rgba color(0);
    if (style.glow.width > 0) color = glow_at(style.glow, fill, style.fill ? distance : std::abs(distance));
    if (style.fill) {
        const float share = style.feather > pixel ? coverage(distance, style.feather) : coverage(to_edge, pixel);
        color = over(Rgba(fill, 1) * (style.feather > pixel ? glm::smoothstep(0.0F, 1.0F, share) : share), color);
    }
    if (style.contours.width > 0) color = over(contours_at(style.contours, fill, distance, pixel), color);
    if (style.outline.width > 0) {
        const Color ink = style.outline.color.value_or(style.fill ? Color(1) : fill);
        color = over(Rgba(ink, 1) * line_coverage(to_edge, style.outline.width, pixel), color);
    }
    return color;
}

double slope_at(const Scene& scene, const Vec3& point, double distance, double step) {
    const double rise = std::hypot(scene.sample_at(point + Vec3(step, 0, 0)).distance - distance,
                                   scene.sample_at(point + Vec3(0, step, 0)).distance - distance);
    return std::clamp(rise / step, 0.1, 1.0);
}

}  // namespace

FlatView flat_view(const Box& bounds, bool margin, const FlatStyle& style, double aspect) {
    const double around =
        std::max({style.feather / 2, style.outline.width / 2, 0.7 * style.glow.width, 3 * style.contours.width});
    const Vec3 size = bounds.grown(margin ? around + 0.08 * max_component(bounds.size()) : 0).size();
    return {bounds.centre(), std::max(size.y, size.x / aspect)};
}

Image8 draw_flat(const Scene& scene, const Stage& stage, const FlatView& view, const PictureOptions& options,
                 const Progress& progress) {
    const double pixel = view.height / options.height;
    const Backdrop backdrop = backdrop_of(stage, options.transparent);
    const PixelCodec codec(true);
    Image8 image(options.width, options.height, options.transparent ? 4 : 3);
    const auto draw = [&](std::span<const Pixel> pixels) {
        std::vector<Vec3> points;
        for (const Pixel& at : pixels)
            points.push_back(view.centre +
                             pixel * Vec3(at.x + 0.5 - image.width / 2.0, image.height / 2.0 - at.y - 0.5, 0));
        std::vector<Sample> samples(points.size());
        std::vector<Material> materials(points.size());
        scene.sample(points, samples);
        scene.materials(points, materials);
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            const double distance = samples[i].distance;
            const bool near_edge = std::abs(distance) < pixel + stage.style.outline.width / 2;
            const double to_edge = near_edge ? distance / slope_at(scene, points[i], distance, pixel / 64) : distance;
            const Rgba color = styled(stage.style, materials[i].color * options.exposure, distance, to_edge, pixel);
            codec.store(over(color, backdrop.at((pixels[i].y + 0.5) / image.height)), image, pixels[i].x, pixels[i].y);
        }
    };
    for_each_tile(image.width, image.height, draw, progress);
    return image;
}

}  // namespace kiln::render
