#pragma once

#include <algorithm>

namespace kiln {

/// Narrows the span from `clear`, where `gap` is positive, to `touching`, where it is not, until the gap or the span
/// is within `precision`. Returns the clear end.
template <class Gap>
double find_crossing(double clear, double touching, double precision, Gap&& gap) {
    double above = gap(clear);
    double below = gap(touching);
    for (int round = 0; round < 80 && above > precision && touching - clear > precision; ++round) {
        // The secant aims just short of the root. Every third round halves the span, in case the gap jumps.
        const double share = round % 3 == 2 ? 0.5 : std::clamp((above - precision / 2) / (above - below), 0.0, 1.0);
        const double t = clear + share * (touching - clear);
        const double value = gap(t);
        (value > 0 ? clear : touching) = t;
        (value > 0 ? above : below) = value;
    }
    return clear;
}

}  // namespace kiln
