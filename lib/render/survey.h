#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "field/field.h"
#include "render/world.h"

namespace kiln::render {

/// A coarse look at where a field is solid, from which a view is chosen.
class Survey {
public:
    Survey(const Field& field, const Box& bounds);

    /// The height at which to take the roof off. Unless `always`, empty where little of the field is indoors.
    std::optional<double> cutaway_height(bool always) const;

    /// Points that outline what is solid and not clipped away.
    std::vector<Vec3> outline(const std::optional<Clip>& clip) const;

private:
    Vec3 position(const Index3& cell) const { return origin_ + Vec3(cell) * side_; }
    /// For each cell, the axis directions in which it meets a solid, as bits: -x, +x, -y, +y, -z, +z.
    std::vector<std::uint8_t> blocked_directions() const;
    bool is_in_room(const Index3& cell, const std::vector<std::uint8_t>& blocked) const;

    Box bounds_;
    double side_;
    IndexBox cells_;
    Vec3 origin_;
    std::vector<std::uint8_t> solid_;
};

/// The height of a field's lowest point. A scene's bounds can reach below it.
double lowest_height(const Field& field);

}  // namespace kiln::render
