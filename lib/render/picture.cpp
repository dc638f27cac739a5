#include "render/picture.h"

#include <algorithm>
#include <cmath>

#include "render/painter.h"

namespace kiln::render {
namespace {

/// How far a pixel departs from the line between its neighbours, as it does at an edge but not in a gradient.
int bend_at(const Image8& image, const Pixel& at) {
    const std::uint8_t* centre = image.pixel(at.x, at.y);
    const std::ptrdiff_t column = image.channels;
    const std::ptrdiff_t row = column * image.width;
    const std::uint8_t* left = at.x > 0 ? centre - column : centre;
    const std::uint8_t* right = at.x + 1 < image.width ? centre + column : centre;
    const std::uint8_t* above = at.y > 0 ? centre - row : centre;
    const std::uint8_t* below = at.y + 1 < image.height ? centre + row : centre;
    int bend = 0;
    for (int c = 0; c < image.channels; ++c)
        bend = std::max(
            {bend, std::abs(2 * centre[c] - left[c] - right[c]), std::abs(2 * centre[c] - above[c] - below[c])});
    return bend;
}

}  // namespace

Backdrop backdrop_of(const Stage& stage, bool transparent) {
    if (transparent) return {Rgba(0), Rgba(0)};
    if (stage.background) return {{*stage.background, 1}, {*stage.background, 1}};
    if (stage.ground) return {{0.50F, 0.54F, 0.60F, 1}, {0.66F, 0.66F, 0.67F, 1}};
    return {{0.036F, 0.047F, 0.070F, 1}, {0.012F, 0.015F, 0.023F, 1}};
}

Image8 draw_picture(const World& world, const Stage& stage, const PictureOptions& options, const Progress& progress) {
    const bool is_data = options.mode == Mode::kNormals || options.mode == Mode::kSteps;
    const bool refine = options.samples == 0 && !is_data;
    const double lit = options.mode != Mode::kShaded ? 0 : stage.bounce ? 0.8 : 0.3;
    const double drawn = refine ? (1 + lit) / 2 : 1;
    const Painter painter(world, stage, options, part_of(progress, 0, lit));
    const PixelCodec codec(options.mode != Mode::kNormals);
    Image8 image(options.width, options.height, options.transparent ? 4 : 3);
    const auto draw = [&](std::span<const Pixel> pixels, int samples) {
        const std::vector<Rgba> colors = painter.paint(pixels, samples);
        for (std::size_t i = 0; i < pixels.size(); ++i) codec.store(colors[i], image, pixels[i].x, pixels[i].y);
    };
    for_each_tile(
        image.width, image.height, [&](std::span<const Pixel> pixels) { draw(pixels, std::max(1, options.samples)); },
        part_of(progress, lit, drawn));
    if (!refine) return image;

    const Image8 rough = image;
    const auto draw_edges = [&](std::span<const Pixel> pixels) {
        constexpr int kFaintEdge = 14;
        constexpr int kStrongEdge = 56;
        std::vector<Pixel> faint;
        std::vector<Pixel> strong;
        for (const Pixel& at : pixels)
            if (const int bend = bend_at(rough, at); bend > kFaintEdge)
                (bend > kStrongEdge ? strong : faint).push_back(at);
        draw(faint, 4);
        draw(strong, 8);
    };
    for_each_tile(image.width, image.height, draw_edges, part_of(progress, drawn, 1));
    return image;
}

Image<float> draw_depths(const World& world, const PictureOptions& options) {
    Image<float> depths(options.width, options.height, 1);
    const Viewfinder viewfinder(world, options.width, options.height);
    for_each_tile(depths.width, depths.height, [&](std::span<const Pixel> pixels) {
        std::vector<glm::dvec2> places;
        for (const Pixel& pixel : pixels) places.push_back(glm::dvec2(pixel) + 0.5);
        const std::vector<Surface> surfaces = viewfinder.look(places).surfaces;
        for (std::size_t i = 0; i < pixels.size(); ++i)
            *depths.pixel(pixels[i].x, pixels[i].y) = static_cast<float>(surfaces[i].t);
    });
    return depths;
}

Image16 depth_picture(const Image<float>& depths, double near, double far, bool transparent) {
    Image16 image(depths.width, depths.height, transparent ? 2 : 1);
    for (std::size_t i = 0; i < depths.values.size(); ++i) {
        if (std::isinf(depths.values[i])) continue;
        const double nearness = std::clamp((far - depths.values[i]) / (far - near), 0.0, 1.0);
        image.values[i * image.channels] = static_cast<std::uint16_t>(1.5 + 65534 * nearness);
        if (transparent) image.values[2 * i + 1] = 0xFFFF;
    }
    return image;
}

}  // namespace kiln::render
