#include "render/color.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/color_space.hpp>

namespace kiln::render {

Color tone_mapped(const Color& light) {
    constexpr float kKnee = 0.6F;
    const float peak = std::max({light.r, light.g, light.b});
    if (peak <= kKnee) return light;
    const float mapped = 1 - (1 - kKnee) * (1 - kKnee) / (peak + 1 - 2 * kKnee);
    const float lost = peak - mapped;
    return glm::mix(light * (mapped / peak), Color(mapped), lost / (lost + 5));
}

PixelCodec::PixelCodec(bool srgb) {
    const auto decoded = [&](float level) {
        return srgb ? glm::convertSRGBToLinear(Color(level / 255)).r : level / 255;
    };
    auto* next = bytes_.begin();
    for (int level = 0; level < 256; ++level) {
        values_[level] = decoded(static_cast<float>(level));
        auto* end = bytes_.begin() + static_cast<int>(std::min(kSteps, decoded(level + 0.5F) * kSteps)) + 1;
        std::fill(next, end, level);
        next = end;
    }
}

Rgba PixelCodec::load(const Image8& image, int x, int y) const {
    const std::uint8_t* pixel = image.pixel(x, y);
    return Rgba(values_[pixel[0]], values_[pixel[1]], values_[pixel[2]], 1) *
           (image.channels == 4 ? static_cast<float>(pixel[3]) / 255 : 1);
}

}  // namespace kiln::render
