#pragma once

#include <string_view>

#include <glm/vec2.hpp>

#include "core/geometry.h"
#include "formats/png.h"

namespace kiln {

using Colour = Vec3f;     ///< sRGB, from 0 to 1.
using Pixel = glm::vec2;  ///< From the top left corner.

/// An RGB picture to draw smooth lines and numbers on.
class Canvas {
public:
    static constexpr float kLetterWidth = 9;

    Canvas(int width, int height, const Colour& paper);

    /// Safe from many threads on different pixels. Does nothing outside the picture.
    void blend(int x, int y, const Colour& colour, float opacity = 1);
    void line(const Pixel& from, const Pixel& to, const Colour& colour);
    /// Writes digits and "xyze.+-= ", centred on `at` vertically. `align` is 0 for left, 0.5 for centred, 1 for right.
    void text(const Pixel& at, std::string_view letters, float align, const Colour& colour);

    Image8 finish() && { return std::move(image_); }

private:
    Image8 image_;
};

}  // namespace kiln
