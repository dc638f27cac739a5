#include "inspect/picture/panel.h"

#include <cmath>

#include "core/parallel.h"

namespace kiln {

Panel::Panel(const SliceView& view, const Slice& plane, double pixel) : slice(plane), engine(view.engine) {
    const int up = engine.swap_yz ? 2 : 1;
    across = slice.axis == 0 ? 3 - up : 0;
    down = 3 - across - slice.axis;
    // Unity's z runs away from the viewer, so it points up the page in a view from above.
    step = {pixel, down == up || engine.mirror_x ? -pixel : pixel};
    width = std::max(1, static_cast<int>(view.box.size()[across] / pixel));
    height = std::max(1, static_cast<int>(view.box.size()[down] / pixel));
    corner = view.box.centre();
    corner[slice.axis] = slice.position;
    corner = point(-0.5 * width, -0.5 * height);
}

Vec3 Panel::point(double x, double y) const {
    Vec3 result = corner;
    result[across] += x * step.x;
    result[down] += y * step.y;
    return result;
}

std::vector<Sample> Panel::sample(const Field& field) const {
    std::vector<Sample> samples(std::size_t{1} * width * height);
    parallel_runs(height, 16, [&](std::size_t begin, std::size_t end) {
        std::vector<Vec3> points(width);
        for (std::size_t y = begin; y < end; ++y) {
            for (int x = 0; x < width; ++x) points[x] = engine.to_world(point(x + 0.5, y + 0.5));
            const std::span<Sample> row = std::span(samples).subspan(y * width, width);
            field.sample(points, row);
            for (Sample& sample : row) sample.distance *= engine.units;
        }
    });
    return samples;
}

}  // namespace kiln
