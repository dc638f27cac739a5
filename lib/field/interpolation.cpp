#include "field/interpolation.h"

namespace kiln {
namespace {

std::array<float, 4> cubic_weights(float t, float bend) {
    const float bow = bend * t * (1 - t) / 2;
    return {-bow * (1 - t), 1 - t + bow * (2 - 3 * t), t + bow * (3 * t - 1), -bow * t};
}

}  // namespace

TricubicCell::TricubicCell(const Cube<4>& values, float voxel) : values_(values) {
    float steepest = 0;
#pragma GCC unroll 48
    for (int i = 0; i < 48; ++i) {
        const float along_x = values[i + i / 3 + 1] - values[i + i / 3];
        const float along_y = values[i + i / 12 * 4 + 4] - values[i + i / 12 * 4];
        const float along_z = values[i + 16] - values[i];
        steepest = std::max(steepest, std::max(std::abs(along_x), std::max(std::abs(along_y), std::abs(along_z))));
    }
    float sharpest = 0;
    for (int i = 0; i < 8; ++i) {
        const Cell corner = corner_of(i) + 1;
        const int at = corner.x + 4 * corner.y + 16 * corner.z;
        for (const int step : {1, 4, 16})
            sharpest = std::max(sharpest, std::abs(values[at - step] - 2 * values[at] + values[at + step]));
    }
    // A ball of one voxel bends its field by about one voxel. The back of a sheet bends it by two, or is too steep.
    bend_ = steepest > 1.1F * voxel ? 0 : std::clamp(2 * (1.25F - sharpest / voxel), 0.0F, 1.0F);
}

float TricubicCell::operator()(const Vec3f& at) const {
    const auto along_x = cubic_weights(at.x, bend_);
    const auto along_y = cubic_weights(at.y, bend_);
    const auto along_z = cubic_weights(at.z, bend_);
    std::array<float, 4> row{};
    for (int z = 0; z < 4; ++z)
        for (int y = 0; y < 4; ++y)
            for (int x = 0; x < 4; ++x) row[x] += along_z[z] * along_y[y] * values_[x + 4 * y + 16 * z];
    return row[0] * along_x[0] + row[1] * along_x[1] + row[2] * along_x[2] + row[3] * along_x[3];
}

}  // namespace kiln
