#include "render/tiles.h"

#include <array>
#include <atomic>
#include <cmath>

#include "core/parallel.h"

namespace kiln::render {

void for_each_tile(int width, int height, const std::function<void(std::span<const Pixel>)>& visit,
                   const Progress& progress) {
    constexpr int kSide = 16;
    constexpr int kBlock = 4;
    const int columns = (width + kSide - 1) / kSide;
    const int count = columns * ((height + kSide - 1) / kSide);
    std::atomic<int> done = 0;
    parallel_each(count, 2, [&](int tile) {
        const Pixel corner = Pixel(tile % columns, tile / columns) * kSide;
        std::array<Pixel, kSide * kSide> pixels;
        std::size_t size = 0;
        // Block by block, so that pixels that are close in the batch are close in the picture.
        for (int i = 0; i < kSide * kSide; ++i) {
            const int block = i / (kBlock * kBlock);
            const Pixel pixel = corner + kBlock * Pixel(block % kBlock, block / kBlock) + Pixel(i, i / kBlock) % kBlock;
            if (pixel.x < width && pixel.y < height) pixels[size++] = pixel;
        }
        visit(std::span(pixels).first(size));
        if (progress && tile % columns == 0) progress(static_cast<double>(done += columns) / count);
    });
}

Progress part_of(const Progress& progress, double from, double to) {
    if (!progress) return {};
    return [=](double share) { progress(std::lerp(from, to, share)); };
}

}  // namespace kiln::render
