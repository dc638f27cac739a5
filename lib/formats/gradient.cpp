#include "formats/gradient.h"

#include <cstring>
#include <vector>

#include "formats/sample_boxes.h"

namespace kiln {
namespace {

constexpr int kChannels = 4;

/// The difference across each sample of a row, between the rows before and after it along one axis. Where one of
/// those is the row itself, at the edge of what is known, the difference counts twice.
void differences(const float* row, std::size_t count, bool before, bool after, std::ptrdiff_t stride, float* out) {
    const float* low = before ? row - stride : row;
    const float* high = after ? row + stride : row;
    const float weight = before && after ? 1 : 2;
    for (std::size_t x = 0; x < count; ++x) out[x] = (high[x] - low[x]) * weight;
}

/// The unit normals of `count` samples from `first` on, one axis after the other. Zero where the field is flat.
void normals_of_row(const IndexBox& known, const float* row, const Index3& first, std::size_t count, float* out) {
    const std::size_t head = first.x > known.begin.x ? 0 : 1;
    const std::size_t tail = first.x + static_cast<std::int64_t>(count) < known.end.x ? 0 : 1;
    differences(row, head, false, true, 1, out);
    differences(row + head, count - head - tail, true, true, 1, out + head);
    differences(row + count - tail, tail, true, false, 1, out + count - tail);
    const Index3 strides(1, known.size().x, known.size().x * known.size().y);
    for (int axis = 1; axis < 3; ++axis)
        differences(row, count, first[axis] > known.begin[axis], first[axis] + 1 < known.end[axis], strides[axis],
                    out + axis * count);
    for (std::size_t x = 0; x < count; ++x) {
        const Vec3 slope(out[x], out[count + x], out[2 * count + x]);
        const Vec3f normal = slope * (1 / std::sqrt(glm::dot(slope, slope) + std::numeric_limits<double>::min()));
        out[x] = normal.x, out[count + x] = normal.y, out[2 * count + x] = normal.z;
    }
}

template <std::size_t Size>
void interleave(const std::byte* channels, std::size_t count, std::byte* out) {
    for (std::size_t x = 0; x < count; ++x)
        for (std::size_t channel = 0; channel < kChannels; ++channel)
            std::memcpy(out + (x * kChannels + channel) * Size, channels + (channel * count + x) * Size, Size);
}

}  // namespace

void encode_gradient(const IndexBox& known, std::span<const float> distances, const IndexBox& box,
                     const Quantizer& quantizer, std::byte* out) {
    const Quantizer unit_range(quantizer.precision());
    const std::size_t width = box.size().x;
    const std::size_t size = size_of(quantizer.precision());
    const auto join = size == 4 ? interleave<4> : size == 2 ? interleave<2> : interleave<1>;
    std::vector<float> normals(3 * width);
    std::vector<std::byte> channels(kChannels * width * size);
    for_each_row(box, [&](const Index3& first) {
        const std::span<const float> row = distances.subspan(known.offset(first), width);
        normals_of_row(known, row.data(), first, width, normals.data());
        unit_range.encode(normals, channels.data());
        quantizer.encode(row, &channels[normals.size() * size]);
        join(channels.data(), width, out);
        out += channels.size();
    });
}

void keep_distances(Bytes texels, Precision precision, std::byte* out) {
    const std::size_t size = size_of(precision);
    for (std::size_t at = (kChannels - 1) * size; at < texels.size(); at += kChannels * size, out += size)
        std::memmove(out, &texels[at], size);
}

}  // namespace kiln
