#pragma once

#include <cstddef>
#include <span>

#include "core/files.h"
#include "formats/encoding.h"

namespace kiln {

inline constexpr double kLargestHalf = 65504;

/// Turns distances into stored values and back. No precision changes a sign, and the band limit comes back exactly.
class Quantizer {
public:
    /// Floats hold the distance over `scale`; integers span -`scale` to +`scale`. `limit` is 0 where there is no band.
    explicit Quantizer(Precision precision = Precision::kF32, double scale = 1, float limit = 0);

    Precision precision() const { return precision_; }
    /// Whether the stored bytes are the floats themselves.
    bool is_plain() const { return precision_ == Precision::kF32 && scale_ == 1; }

    /// distance = texel * multiplier + offset, where a GPU reads an integer texel as 0 to 1.
    double multiplier() const { return is_quantized(precision_) ? 2 * scale_ : scale_; }
    double offset() const { return is_quantized(precision_) ? -scale_ : 0; }

    /// The most that storing moves a distance up to `distance`.
    double error(double distance) const;
    /// What a float format holds for the band limit: never less than the limit over the scale.
    float stored_limit() const { return stored_limit_; }

    void encode(std::span<const float> distances, std::byte* out) const;
    void decode(const std::byte* stored, std::span<float> out) const;

private:
    Precision precision_;
    double scale_;
    float limit_;
    float stored_limit_;
};

}  // namespace kiln
