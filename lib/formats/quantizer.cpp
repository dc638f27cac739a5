#include "formats/quantizer.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

// The table lives in Imath's shared library, which every tool would then have to load.
#define IMATH_HALF_NO_LOOKUP_TABLE
#include <Imath/half.h>

namespace kiln {
namespace {

constexpr std::uint16_t kHalfSign = 0x8000;

template <class From, class To, class Convert>
void convert_all(const void* from, void* to, std::size_t count, Convert convert) {
    for (std::size_t i = 0; i < count; ++i) {
        From value;
        std::memcpy(&value, static_cast<const std::byte*>(from) + i * sizeof(From), sizeof(From));
        const To converted = convert(value);
        std::memcpy(static_cast<std::byte*>(to) + i * sizeof(To), &converted, sizeof(To));
    }
}

/// Zero lies between the two middle codes, so that the smallest distances keep their signs.
template <class Code>
struct Codes {
    static constexpr int kHalf = std::numeric_limits<Code>::max() / 2 + 1;
    static constexpr float kSteps = kHalf - 0.5F;

    static void encode(std::span<const float> distances, std::byte* out, double range) {
        const auto per_unit = static_cast<float>(kSteps / range);
        convert_all<float, Code>(distances.data(), out, distances.size(), [=](float distance) {
            const int steps = static_cast<int>(std::min(std::abs(distance) * per_unit, kSteps));
            return static_cast<Code>(distance < 0 ? kHalf - 1 - steps : kHalf + steps);
        });
    }

    static void decode(const std::byte* stored, std::span<float> out, double range) {
        convert_all<Code, float>(stored, out.data(), out.size(), [range = static_cast<float>(range)](Code code) {
            return (static_cast<float>(code) - kSteps) / kSteps * range;
        });
    }
};

float half_above(float value) {
    const std::uint16_t nearest = imath_float_to_half(value);
    return imath_half_to_float(imath_half_to_float(nearest) < value ? nearest + 1 : nearest);
}

}  // namespace

Quantizer::Quantizer(Precision precision, double scale, float limit)
    : precision_(precision),
      scale_(scale),
      limit_(limit > 0 ? limit : std::numeric_limits<float>::infinity()),
      stored_limit_(limit_ / static_cast<float>(scale)) {
    if (precision == Precision::kF16) stored_limit_ = half_above(stored_limit_);
}

double Quantizer::error(double distance) const {
    switch (precision_) {
        case Precision::kF16:
            return std::max(distance * 0x1p-11, scale_ * 0x1p-24);
        case Precision::kU16:
            return scale_ / (2 * Codes<std::uint16_t>::kSteps);
        case Precision::kU8:
            return scale_ / (2 * Codes<std::uint8_t>::kSteps);
        default:
            return 0;
    }
}

void Quantizer::encode(std::span<const float> distances, std::byte* out) const {
    const auto scaled = [limit = limit_, stored = stored_limit_, scale = static_cast<float>(scale_)](float distance) {
        return std::abs(distance) >= limit ? std::copysign(stored, distance) : distance / scale;
    };
    switch (precision_) {
        case Precision::kF32:
            return convert_all<float, float>(distances.data(), out, distances.size(), scaled);
        case Precision::kF16:
            return convert_all<float, std::uint16_t>(distances.data(), out, distances.size(), [&](float distance) {
                const std::uint16_t half = imath_float_to_half(scaled(distance));
                return static_cast<std::uint16_t>(half == kHalfSign && distance < 0 ? half + 1 : half);
            });
        case Precision::kU16:
            return Codes<std::uint16_t>::encode(distances, out, scale_);
        case Precision::kU8:
            return Codes<std::uint8_t>::encode(distances, out, scale_);
    }
}

void Quantizer::decode(const std::byte* stored, std::span<float> out) const {
    const auto unscaled = [limit = limit_, top = stored_limit_, scale = static_cast<float>(scale_)](float value) {
        return std::abs(value) >= top ? std::copysign(limit, value) : value * scale;
    };
    switch (precision_) {
        case Precision::kF32:
            return convert_all<float, float>(stored, out.data(), out.size(), unscaled);
        case Precision::kF16:
            return convert_all<std::uint16_t, float>(stored, out.data(), out.size(), [&](std::uint16_t half) {
                return unscaled(imath_half_to_float(half));
            });
        case Precision::kU16:
            return Codes<std::uint16_t>::decode(stored, out, scale_);
        case Precision::kU8:
            return Codes<std::uint8_t>::decode(stored, out, scale_);
    }
}

}  // namespace kiln
