#include "inspect/picture/canvas.h"

#include <algorithm>
#include <cmath>

#include "mesh/corners.h"

namespace kiln {
namespace {

/// Each glyph is a letter and its strokes. A stroke is a run of points, as digits x (0 to 4) and y (0 to 9, down).
constexpr std::string_view kGlyphs[] = {"0 103041463717060110",
                                        "1 012027 0747",
                                        "2 01103041420747",
                                        "3 0110304142332333444637170606",
                                        "4 37300545",
                                        "5 400003334446371706",
                                        "6 301002061737464433130404",
                                        "7 004017",
                                        "8 1302011030414233130406173746443333",
                                        "9 173745413010010314344343",
                                        "x 0247 4207",
                                        "y 0227 42271909",
                                        "z 02420747",
                                        "e 044443321203061747",
                                        ". 1727261617",
                                        "- 0444",
                                        "+ 0444 2226",
                                        "= 0343 0545"};
constexpr float kGlyphScale = 1.5F;

}  // namespace

Canvas::Canvas(int width, int height, const Colour& paper) : image_(width, height, 3) {
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x) blend(x, y, paper);
}

void Canvas::blend(int x, int y, const Colour& colour, float opacity) {
    if (x < 0 || y < 0 || x >= image_.width || y >= image_.height || !(opacity > 0)) return;
    std::uint8_t* pixel = image_.pixel(x, y);
    for (int channel = 0; channel < 3; ++channel) {
        const float old = pixel[channel];
        pixel[channel] =
            static_cast<std::uint8_t>(std::lrint(old + std::min(opacity, 1.0F) * (255 * colour[channel] - old)));
    }
}

void Canvas::line(const Pixel& from, const Pixel& to, const Colour& colour) {
    const glm::ivec2 first(glm::min(from, to) - 2.0F), last(glm::max(from, to) + 2.0F);
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            const Vec3 centre = Vec3(x, y, 0) + Vec3(0.5, 0.5, 0);
            blend(x, y, colour, 1.05 - glm::distance(centre, closest_on_segment({from, 0}, {to, 0}, centre)));
        }
    }
}

void Canvas::text(const Pixel& at, std::string_view letters, float align, const Colour& colour) {
    Pixel corner = glm::floor(at - Pixel(align * (kLetterWidth * letters.size() - 3), 3.5F * kGlyphScale)) + 0.5F;
    for (const char letter : letters) {
        for (const std::string_view glyph : kGlyphs) {
            if (glyph[0] != letter) continue;
            const auto point = [&](std::size_t i) {
                return corner + glm::round(kGlyphScale * Pixel(glyph[i] - '0', glyph[i + 1] - '0'));
            };
            for (std::size_t i = 2; i + 3 < glyph.size(); i += glyph[i + 2] == ' ' ? 3 : 2)
                if (glyph[i + 2] != ' ') line(point(i), point(i + 2), colour);
        }
        corner.x += kLetterWidth;
    }
}

}  // namespace kiln
