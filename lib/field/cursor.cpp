#include "field/cursor.h"

namespace kiln {

static_assert(kBrickSide == 8 && kCoarseStride == kBrickSide, "positions are split with shifts and masks");

float Cursor::fine_at(const Cell& sample) {
    const Cell at = clamped(sample, volume_.first, volume_.last);
    if (volume_.banded()) return brick_at(at >> 3)[(at.x & 7) + (at.y & 7) * 8 + (at.z & 7) * 64];
    const Page& page = fine_page(at, at);
    return page.values[page.offset(at)];
}

float Cursor::coarse_at(const Cell& node) {
    const Cell at = clamped(node, volume_.first >> 3, (volume_.last + 7) >> 3);
    if (!coarse_->holds(at, at)) {
        const Cell page = volume_.coarse.page_of(at);
        coarse_ = &lease_.page(volume_.coarse.id(page), [&] { return volume_.load_coarse(page); });
    }
    return coarse_->values[coarse_->offset(at)];
}

bool Cursor::beyond_band(const Cell& brick) {
    if (!volume_.banded()) return false;
    for (int i = 0; i < 8; ++i) {
        const Cell neighbour = glm::min(brick + Cell(i & 1, i >> 1 & 1, i >> 2), volume_.last >> 3);
        if (brick_at(neighbour) != volume_.uniform_bricks[1].data()) return false;
    }
    return true;
}

void Cursor::turn_to(const Cell& at) {
    const Cell page = volume_.fine.page_of(at);
    fine_ = &lease_.page(volume_.fine.id(page), [&] { return volume_.load_fine(page); });
}

const float* Cursor::brick_at(const Cell& brick) {
    const Page& page = fine_page(brick, brick);
    return page.bricks[page.offset(brick)];
}

const std::array<const float*, 8>& Cursor::bricks_across_pages(const Cell& low, const Cell& span) {
    if (span == Cell(0) || span != border_.span || low != border_.low) {
        std::array<const float*, 8> bricks;
        const int spanned = span.x | span.y << 1 | span.z << 2;
        for (int i = 0; i < 8; ++i)
            if ((i & spanned) == i) bricks[i] = brick_at(low + Cell(i & 1, i >> 1 & 1, i >> 2));
        for (int i = 0; i < 8; ++i) bricks[i] = bricks[i & spanned];
        border_ = {low, span, bricks};
    }
    return border_.bricks;
}

void Cursor::gather_each(int side, int stride, const Cell& corner, float* out, float (Cursor::*read)(const Cell&)) {
    for (int z = 0; z < side; ++z)
        for (int y = 0; y < side; ++y)
            for (int x = 0; x < side; ++x)
                out[(x + side * (y + side * z)) * stride] = (this->*read)(corner + Cell(x, y, z));
}

}  // namespace kiln
