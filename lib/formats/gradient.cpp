#include "formats/gradient.h"

#include <cstring>
#include <vector>

#include "formats/sample_boxes.h"

namespace kiln {
namespace {

constexpr int kChannels = 4;

/// By central differences, and one-sided ones at the edge of `box`. Zero where the field is flat.
Vec3f normal_at(const IndexBox& box, const float* sample, const Index3& at) {
    const Index3 strides(1, box.size().x, box.size().x * box.size().y);
    Vec3 slope;
    for (int axis = 0; axis < 3; ++axis) {
        const int before = at[axis] > box.begin[axis] ? 1 : 0;
        const int after = at[axis] + 1 < box.end[axis] ? 1 : 0;
        slope[axis] = (sample[after * strides[axis]] - sample[-before * strides[axis]]) * (before == after ? 1.0 : 2.0);
    }
    const double length = glm::length(slope);
    return length > 0 ? slope * (1 / length) : slope;
}

}  // namespace

void encode_gradient(const IndexBox& known, std::span<const float> distances, const IndexBox& box,
                     const Quantizer& quantizer, std::byte* out) {
    const Quantizer unit_range(quantizer.precision());
    const std::size_t width = box.size().x;
    const std::size_t size = size_of(quantizer.precision());
    std::vector<float> normals(width * kChannels);
    std::vector<std::byte> encoded(width * size);
    for_each_row(box, [&](const Index3& first) {
        const std::span<const float> row = distances.subspan(known.offset(first), width);
        for (std::size_t x = 0; x < width; ++x) {
            const Vec3f normal = normal_at(known, &row[x], first + Index3(x, 0, 0));
            std::memcpy(&normals[x * kChannels], &normal, sizeof(normal));
        }
        unit_range.encode(normals, out);
        quantizer.encode(row, encoded.data());
        for (std::size_t x = 0; x < width; ++x, out += kChannels * size)
            std::memcpy(out + (kChannels - 1) * size, &encoded[x * size], size);
    });
}

void keep_distances(Bytes texels, Precision precision, std::byte* out) {
    const std::size_t size = size_of(precision);
    for (std::size_t at = (kChannels - 1) * size; at < texels.size(); at += kChannels * size, out += size)
        std::memmove(out, &texels[at], size);
}

}  // namespace kiln
