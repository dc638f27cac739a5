#pragma once

#include <array>
#include <cstdint>

#include <glm/vec4.hpp>

#include "formats/png.h"
#include "scene/material.h"

namespace kiln::render {

/// Linear red, green and blue, already multiplied by the opacity that follows them.
using Rgba = glm::vec4;

inline Rgba over(const Rgba& top, const Rgba& bottom) { return top + (1 - top.a) * bottom; }

/// Brings any brightness below 1. It leaves all but bright colours as they are, and fades those to white.
Color tone_mapped(const Color& light);

/// Turns colours into a picture's bytes and back.
class PixelCodec {
public:
    /// Data, such as normals, is stored as it is and not as sRGB.
    explicit PixelCodec(bool srgb);

    void store(const Rgba& color, Image8& image, int x, int y) const {
        std::uint8_t* pixel = image.pixel(x, y);
        const float scale = color.a >= 1 ? kSteps : color.a > 0 ? kSteps / color.a : 0;
        // In this order a NaN becomes 0.
        for (int channel = 0; channel < 3; ++channel)
            pixel[channel] = bytes_[static_cast<int>(std::min(kSteps, std::max(0.0F, color[channel] * scale + 0.5F)))];
        if (image.channels == 4) pixel[3] = static_cast<std::uint8_t>(std::min(255.0F, color.a * 255 + 0.5F));
    }

    Rgba load(const Image8& image, int x, int y) const;

private:
    static constexpr float kSteps = 8160;

    std::array<std::uint8_t, static_cast<int>(kSteps) + 1> bytes_;
    std::array<float, 256> values_;
};

/// What shows where nothing is drawn: one colour, a quiet gradient, or nothing.
struct Backdrop {
    Rgba top;
    Rgba bottom;

    /// `share` runs from 0 at the top of the picture to 1 at its bottom.
    Rgba at(double share) const { return glm::mix(top, bottom, static_cast<float>(share)); }
};

}  // namespace kiln::render
