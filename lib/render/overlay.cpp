#include "render/overlay.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <glm/vec2.hpp>

#include "core/parallel.h"

namespace kiln::render {
namespace {

constexpr std::array<Color, 6> kTrackColors{{{0.02F, 0.35F, 1.0F},
                                             {0.85F, 0.05F, 0.55F},
                                             {0.0F, 0.62F, 0.55F},
                                             {1.0F, 0.30F, 0.02F},
                                             {0.30F, 0.08F, 0.90F},
                                             {0.25F, 0.55F, 0.02F}}};
constexpr std::array<Color, 3> kVerdictColors{{{0.03F, 0.60F, 0.10F}, {1.0F, 0.55F, 0.0F}, {0.95F, 0.02F, 0.02F}}};
constexpr float kHiddenOpacity = 0.35F;

/// A line with round ends, between points that hold a picture's x and y and a distance.
struct Dash {
    Vec3f from;
    Vec3f to;
    float radius;
    Color color;
};

class DashList {
public:
    DashList(const Camera& camera, double near, int width, int height)
        : camera_(camera), near_(near), size_(width, height) {}

    void add(Vec3 from, Vec3 to, double radius, const Color& color) {
        const auto ahead = [&](const Vec3& point) {
            return glm::dot(point - camera_.eye(), camera_.forward()) - near_;
        };
        if (!keep_part(from, to, ahead)) return;
        // Pieces are short on the screen, so that distance is nearly linear along each and its box is tight.
        constexpr double kLongest = 24;
        constexpr int kMostHalvings = 40;
        std::vector<std::tuple<Vec3, Vec3, int>>& pending = pending_ = {{from, to, 0}};
        while (!pending.empty()) {
            const auto [a, b, halvings] = pending.back();
            pending.pop_back();
            const Vec3 start = camera_.project(a);
            const Vec3 end = camera_.project(b);
            const glm::dvec2 low = glm::dvec2(glm::min(start, end)) - radius;
            const glm::dvec2 high = glm::dvec2(glm::max(start, end)) + radius;
            if (!(high.x >= 0 && high.y >= 0 && low.x <= size_.x && low.y <= size_.y)) continue;
            if (glm::distance(glm::dvec2(start), glm::dvec2(end)) <= kLongest)
                dashes.push_back({start, end, static_cast<float>(radius), color});
            else if (halvings < kMostHalvings)
                pending.insert(pending.end(), {{a, 0.5 * (a + b), halvings + 1}, {0.5 * (a + b), b, halvings + 1}});
        }
    }

    std::vector<Dash> dashes;

private:
    /// Cuts a segment down to where the linear function `ahead` is positive.
    template <class Ahead>
    static bool keep_part(Vec3& from, Vec3& to, const Ahead& ahead) {
        const double first = ahead(from);
        const double second = ahead(to);
        if (first < 0 && second < 0) return false;
        if (first < 0 || second < 0) (first < 0 ? from : to) = glm::mix(from, to, first / (first - second));
        return true;
    }

    const Camera& camera_;
    double near_;
    glm::dvec2 size_;
    std::vector<std::tuple<Vec3, Vec3, int>> pending_;
};

/// Inks rows `top` up to `bottom`. The strongest dash wins a pixel, so that joints do not show as beads.
void ink_dash(const Dash& dash, const Image<float>& depths, float tolerance, int top, int bottom, Image<Rgba>& ink) {
    const glm::vec2 from(dash.from);
    const glm::vec2 along = glm::vec2(dash.to) - from;
    const glm::ivec2 low = glm::max(glm::ivec2(glm::min(from, from + along) - dash.radius - 1.0F), {0, top});
    const glm::ivec2 high =
        glm::min(glm::ivec2(glm::max(from, from + along) + dash.radius + 1.5F), {ink.width, bottom});
    for (int y = low.y; y < high.y; ++y)
        for (int x = low.x; x < high.x; ++x) {
            const glm::vec2 offset = glm::vec2(x, y) + 0.5F - from;
            const float share =
                std::clamp(glm::dot(offset, along) / std::max(glm::dot(along, along), 1e-9F), 0.0F, 1.0F);
            const float covered = std::min(dash.radius + 0.5F - glm::distance(offset, share * along), 1.0F);
            if (covered <= 0) continue;
            const bool hidden = std::lerp(dash.from.z, dash.to.z, share) > *depths.pixel(x, y) + tolerance;
            Rgba& pixel = *ink.pixel(x, y - top);
            const float opacity = std::max(pixel.a, covered * (hidden ? kHiddenOpacity : 1));
            const Color color = pixel.a == 0 ? dash.color : glm::mix(Color(pixel), dash.color, covered);
            pixel = {color, opacity};
        }
}

}  // namespace

void draw_marks(const Marks& marks, const Camera& camera, const Image<float>& depths, double tolerance, Image8& image) {
    // Crowds are drawn finer.
    const double crowding = std::max(1.0, std::log10(static_cast<double>(marks.tracks.size() + marks.spots.size())));
    const double radius = std::max(0.5, image.height / 420.0 / crowding);
    DashList list(camera, tolerance / 10, image.width, image.height);
    for (std::size_t index = 0; index < marks.tracks.size(); ++index) {
        const std::vector<Vec3>& track = marks.tracks[index];
        const Color& color = kTrackColors[index % kTrackColors.size()];
        for (std::size_t i = 1; i < track.size(); ++i) list.add(track[i - 1], track[i], radius, color);
        list.add(track.back(), track.back(), 2.2 * radius, color);
    }
    for (const auto& [position, normal, verdict] : marks.spots) {
        const Color& color = kVerdictColors[static_cast<int>(verdict)];
        const double pixel = camera.footprint(glm::distance(position, camera.eye()));
        list.add(position, position + 14 * radius * pixel * normal, 0.7 * radius, color);
        list.add(position, position, 3.6 * radius, Color(1));
        list.add(position, position, 2.8 * radius, color);
    }

    constexpr int kBandRows = 64;
    std::vector<std::vector<const Dash*>> bands((image.height + kBandRows - 1) / kBandRows);
    for (const Dash& dash : list.dashes) {
        const auto [top, bottom] = std::minmax(dash.from.y, dash.to.y);
        const int last = std::min<int>(std::ssize(bands) - 1, static_cast<int>(bottom + dash.radius + 1) / kBandRows);
        for (int band = std::max(0, static_cast<int>(top - dash.radius - 1) / kBandRows); band <= last; ++band)
            bands[band].push_back(&dash);
    }
    const PixelCodec codec(true);
    parallel_each(bands.size(), 1, [&](int band) {
        const int top = band * kBandRows;
        const int bottom = std::min(top + kBandRows, image.height);
        Image<Rgba> ink(image.width, kBandRows, 1);
        for (const Dash* dash : bands[band]) ink_dash(*dash, depths, static_cast<float>(tolerance), top, bottom, ink);
        for (int y = top; y < bottom; ++y)
            for (int x = 0; x < image.width; ++x)
                if (const Rgba& pixel = *ink.pixel(x, y - top); pixel.a > 0)
                    codec.store(over(Rgba(Color(pixel), 1) * pixel.a, codec.load(image, x, y)), image, x, y);
    });
}

}  // namespace kiln::render
