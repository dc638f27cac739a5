// Bounds between samples rest on two facts about any distance d. It changes no faster than the point moves. And
// d(p)^2 - |p|^2 is concave, so d^2 is at least the interpolated squares less the mean squared way to the corners.

#include "field/volume_distance.h"

#include "field/interpolation.h"

namespace kiln {
namespace {

/// What is known of a magnitude.
struct Range {
    float guess;
    float lower;
    float upper;
};

float least_magnitude(const Cube<2>& corners, const Vec3f& within, float side) {
    // In units of the side, so that the squares stay in range at any scale.
    const float per_side = 1 / side;
    Cube<2> squares;
    for (int i = 0; i < 8; ++i) squares[i] = (corners[i] * per_side) * (corners[i] * per_side);
    return side * std::sqrt(std::max(0.0F, trilinear(squares, within) - corner_spread(within)));
}

/// The bound that the smallest of the corners gives.
float greatest_magnitude(const Cube<2>& magnitudes, const Vec3f& within, float side) {
    const auto* least = std::ranges::min_element(magnitudes);
    return *least + side * glm::distance(within, Vec3f(corner_of(static_cast<int>(least - magnitudes.begin()))));
}

Range far_magnitude(Cursor& cursor, const Place& place) {
    const Volume& volume = cursor.volume();
    if (!volume.info.has_coarse)
        return {volume.info.band_limit, 0, static_cast<float>(glm::length(volume.bounds.size()))};
    const auto side = static_cast<float>(kCoarseStride * volume.voxel);
    const Cube<2> nodes = cursor.coarse_cube<2>(place.cell >> 3);
    const Vec3f within = (Vec3f(place.cell & 7) + place.within) * (1.0F / kCoarseStride);
    const float guess = trilinear(nodes, within);
    const float upper =
        std::min(guess + side * std::sqrt(corner_spread(within)), greatest_magnitude(nodes, within, side));
    return {guess, least_magnitude(nodes, within, side), upper};
}

/// The answer in a cell with a corner at the band's limit.
Sample estimate_beyond_band(Cursor& cursor, const Place& place, const Cube<2>& corners) {
    const Volume& volume = cursor.volume();
    const auto voxel = static_cast<float>(volume.voxel);
    const auto error = static_cast<float>(volume.info.value_error);
    Range range = far_magnitude(cursor, place);
    const auto [lowest, highest] = std::ranges::minmax(corners);
    float value = std::copysign(std::max(range.guess, std::abs(lowest)), lowest);

    if (lowest != highest) {
        Cube<2> magnitudes;
        Cube<2> filled;
        for (int i = 0; i < 8; ++i) {
            magnitudes[i] = std::abs(corners[i]);
            const bool known = magnitudes[i] < volume.clamp;
            filled[i] = known ? corners[i] : std::copysign(std::max(range.guess, magnitudes[i]), corners[i]);
        }
        if (std::ranges::min(magnitudes) < volume.clamp)
            range.upper = std::min(range.upper, greatest_magnitude(magnitudes, place.within, voxel));
        // Filling the corners keeps the estimate continuous with the band.
        value = trilinear(filled, place.within);
    }
    if (lowest <= 0 && highest > 0) {
        // The sign changes here. Rays stop where the stored values cross zero, so the answer crosses there too.
        const float stored = trilinear(corners, place.within);
        const float reach = std::max(range.upper + error, std::abs(stored));
        return stored > 0 ? Sample{stored, std::min(stored, least_magnitude(corners, place.within, voxel)), reach, true}
                          : Sample{stored, -reach, stored, true};
    }
    const float lower = std::max({range.lower - error, least_magnitude(corners, place.within, voxel) - error, 0.0F});
    const float upper = std::max(range.upper + error, lower);
    const float magnitude = std::clamp(std::abs(value), lower, upper);
    return lowest > 0 ? Sample{magnitude, lower, upper, true} : Sample{-magnitude, -upper, -lower, true};
}

/// A lower bound on the distance from `point`, outside the bounds, to any geometry within them. `edge` is the
/// nearest point of the bounds, and `clearance` a lower bound there.
double clearance_from_outside(const Volume& volume, const Vec3& point, const Vec3& edge, double clearance) {
    const Vec3 out = point - edge;
    const Vec3 margin = glm::max(Vec3(0), out * (edge - volume.geometry.closest(edge)));
    const double inner = std::max(0.0, clearance);
    return std::max(std::sqrt(glm::dot(out, out) + inner * inner + 2 * (margin.x + margin.y + margin.z)),
                    volume.geometry.distance(point));
}

Sample estimate_outside(Cursor& cursor, const Vec3& point, const Sample& at_edge) {
    const Volume& volume = cursor.volume();
    const Vec3 edge = volume.bounds.closest(point);
    const double away = glm::distance(point, edge);
    const double inner = at_edge.distance;

    // The slope at the edge says at what angle the nearest surface lies; the law of cosines does the rest.
    const double probe = volume.voxel / 2;
    const Sample before = sample_within(cursor, locate(volume, edge - (point - edge) * (probe / away)));
    const double slope = std::clamp((inner - before.distance) / probe, -1.0, 1.0);
    const double guess = inner > 0 ? std::sqrt(std::max(0.0, away * away + inner * (inner + 2 * away * slope)))
                                   : inner + away * (volume.cropped ? slope : 1);

    const double error = volume.interpolation_error();
    const double upper = away + std::max(std::abs(at_edge.lower), std::abs(at_edge.upper)) + 3 * error;
    double lower = clearance_from_outside(volume, point, edge, at_edge.lower - error);
    if (volume.cropped) {
        const double to_geometry = volume.geometry.distance(point);
        lower = std::max(at_edge.lower - error - away, to_geometry > 0 ? to_geometry : -upper);
    }
    lower = std::min(lower, upper);
    return {static_cast<float>(std::clamp(guess, lower, upper)), static_cast<float>(lower), static_cast<float>(upper),
            true};
}

}  // namespace

Sample sample_within(Cursor& cursor, const Place& place) {
    const Volume& volume = cursor.volume();
    const Cube<2> corners = cursor.cube<2>(place.cell);
    if (largest_magnitude(corners) >= volume.clamp) {
        // A clamped corner with no weight does not count: a point on a sample has that sample's value.
        Cube<2> unknown;
        for (int i = 0; i < 8; ++i) unknown[i] = std::abs(corners[i]) >= volume.clamp ? 1 : 0;
        if (trilinear(unknown, place.within) > 1e-6F) return estimate_beyond_band(cursor, place, corners);
    }
    return exact_sample(volume.tricubic ? TricubicCell(cursor.cube<4>(place.cell - 1), volume.voxel)(place.within)
                                        : trilinear(corners, place.within));
}

Sample sample_volume(Cursor& cursor, const Vec3& point) {
    const Place place = locate(cursor.volume(), point);
    const Sample within = sample_within(cursor, place);
    return place.outside ? estimate_outside(cursor, point, within) : within;
}

double baked_clearance(Cursor& cursor, const Vec3& point) {
    const Volume& volume = cursor.volume();
    const Place place = locate(volume, point);
    const double within = sample_within(cursor, place).lower;
    return place.outside ? clearance_from_outside(volume, point, volume.bounds.closest(point), within) : within;
}

float cube_clearance(const Cube<2>& corners, float side) {
    const float least = std::max(0.0F, std::ranges::min(corners) / side);
    return side * std::sqrt(std::max(0.0F, least * least - 0.75F));
}

}  // namespace kiln
