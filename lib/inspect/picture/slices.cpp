#include "inspect/picture/slices.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "core/error.h"
#include "core/parallel.h"
#include "inspect/picture/canvas.h"
#include "inspect/picture/panel.h"

namespace kiln {
namespace {

constexpr std::string_view kAxisNames[] = {"x", "y", "z"};
constexpr int kLeft = 84, kTop = 32, kBottom = 30, kRight = 24, kScaleWidth = 116, kLeastScaleHeight = 160;
const Colour kPaper(1), kInk(0.1F), kOtherInk(0, 0.6F, 0.2F);

/// Colours beside zero and at the far end, for each sign.
struct Palette {
    Colour negative_near, negative_far, positive_near, positive_far;
};
const Palette kDistances{{0.36F, 0.6F, 0.88F}, {0.06F, 0.17F, 0.45F}, {1, 0.96F, 0.87F}, {0.9F, 0.52F, 0.2F}};
const Palette kDifferences{Colour(0.96F), {0.1F, 0.25F, 0.8F}, Colour(0.96F), {0.8F, 0.1F, 0.15F}};

/// What is drawn in one panel.
struct Layers {
    std::vector<Sample> fill;
    std::vector<std::vector<Sample>> outlines;  ///< The zero lines to draw, if not that of `fill`.
};

/// The first of 1, 2, 5, 10, 20... times a power of ten that is at least `least`.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/// Calls `visit(share, label)` for round values between `from` and `to`, at least `least_share` of the way apart.
template <class Visit>
void for_each_tick(double from, double to, double least_share, Visit&& visit) {
    const double step = round_step(std::abs(to - from) * std::min(least_share, 0.5));
    const double first = std::ceil(std::min(from, to) / step);
    for (int i = 0; i < 1 / least_share + 3 && (first + i) * step <= std::max(from, to); ++i)
        visit(((first + i) * step - from) / (to - from), fmt::format("{:.9g}", (first + i) * step + 0.0));
}

class Sheet {
public:
    Sheet(const SliceView& view, const Palette& palette) : palette_(palette) {
        // Choose the columns that bring the sheet nearest to 3:2.
        const double side = max_component(view.box.size());
        glm::dvec2 cell(0);
        for (const Slice& slice : view.slices) {
            const Panel trial(view, slice, side / 4096);
            cell = glm::max(cell, glm::dvec2(trial.width, trial.height) * (side / 4096));
        }
        const int count = static_cast<int>(view.slices.size());
        columns_ = std::clamp(static_cast<int>(std::lround(std::sqrt(1.5 * count * cell.y / cell.x))), 1, count);
        rows_ = (count + columns_ - 1) / columns_;
        columns_ = (count + rows_ - 1) / rows_;
        const double pixel = std::max(cell.x * columns_, cell.y * rows_) / view.size;
        lefts_.resize(columns_ + 1);
        tops_.resize(rows_ + 1);
        for (int i = 0; i < count; ++i) {
            const Panel& panel = panels.emplace_back(view, view.slices[i], pixel);
            int &width = lefts_[i % columns_ + 1], &height = tops_[i / columns_ + 1];
            width = std::max(width, panel.width + kLeft + kRight);
            height = std::max(height, panel.height + kTop + kBottom);
        }
        std::partial_sum(lefts_.begin(), lefts_.end(), lefts_.begin());
        std::partial_sum(tops_.begin(), tops_.end(), tops_.begin());
    }

    Image8 draw(std::span<const Layers> layers) {
        for (const Layers& layer : layers)
            for (const Sample& sample : layer.fill)
                if (std::isfinite(sample.distance))
                    lowest_ = std::min(lowest_, sample.distance), highest_ = std::max(highest_, sample.distance);
        const int height = std::max(tops_.back(), kLeastScaleHeight + kTop + kBottom);
        Canvas canvas(lefts_.back() + kScaleWidth, height, kPaper);
        for (int i = 0; i < std::ssize(panels); ++i) {
            const glm::ivec2 corner(lefts_[i % columns_] + kLeft, tops_[i / columns_] + kTop);
            parallel_each(panels[i].height, 16,
                          [&](std::size_t y) { draw_row(canvas, corner, panels[i], layers[i], y); });
            draw_rulers(canvas, corner, panels[i]);
        }
        draw_scale(canvas, {lefts_.back(), kTop}, std::min(height - kTop - kBottom, 480));
        return std::move(canvas).finish();
    }

    std::vector<Panel> panels;

private:
    Colour colour_of(float value) const {
        const float share = std::sqrt(std::min(value < 0 ? value / lowest_ : value > 0 ? value / highest_ : 0, 1.0F));
        return value < 0 ? glm::mix(palette_.negative_near, palette_.negative_far, share)
                         : glm::mix(palette_.positive_near, palette_.positive_far, share);
    }

    /// How much a pixel's value changes towards its neighbours.
    static float slope(const Panel& panel, const std::vector<Sample>& samples, int x, int y) {
        const auto at = [&](int column, int row) {
            return samples[std::clamp(row, 0, panel.height - 1) * panel.width + std::clamp(column, 0, panel.width - 1)]
                .distance;
        };
        const glm::vec2 change(at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1));
        return 0.5F * glm::length(change);
    }

    void draw_row(Canvas& canvas, const glm::ivec2& corner, const Panel& panel, const Layers& layers, int y) const {
        const auto spacing = static_cast<float>(round_step(std::max((highest_ - lowest_) / 24.0, 5 * panel.step.x)));
        // Where the field is level, its slope is only rounding.
        const auto least_slope = static_cast<float>(1e-3 * panel.step.x);
        for (int x = 0; x < panel.width; ++x) {
            const int index = y * panel.width + x;
            const auto paint = [&](const Colour& colour, float opacity) {
                canvas.blend(corner.x + x, corner.y + y, colour, opacity);
            };
            const auto zero_line = [&](const std::vector<Sample>& samples, const Colour& colour) {
                if (const float change = slope(panel, samples, x, y); change > least_slope)
                    paint(colour, 1.2F - std::abs(samples[index].distance) / change);
            };
            const float value = layers.fill[index].distance;
            paint(colour_of(value), 1);
            if (layers.fill[index].estimate && (x + y) % 8 == 0) paint(kPaper, 0.4F);
            if (layers.outlines.empty()) {
                // A distance changes by a pixel's length at most; more is a change of sign across an opening.
                const float change = slope(panel, layers.fill, x, y), level = spacing * std::nearbyint(value / spacing);
                if (level != 0 && change > least_slope && change < 1.5 * panel.step.x)
                    paint(value < 0 ? kPaper : kInk, 0.3F * (1 - std::abs(value - level) / change));
                zero_line(layers.fill, kInk);
            } else {
                zero_line(layers.outlines[1], kOtherInk);
                zero_line(layers.outlines[0], kInk);
            }
        }
    }

    static void draw_frame(Canvas& canvas, const Pixel& corner, const Pixel& size) {
        const Pixel low = corner - 0.5F, high = corner + size + 0.5F;
        for (const Pixel& from : {low, high})
            for (const Pixel& to : {Pixel(low.x, high.y), Pixel(high.x, low.y)}) canvas.line(from, to, kInk);
    }

    static void draw_rulers(Canvas& canvas, const Pixel& corner, const Panel& panel) {
        const Pixel size(panel.width, panel.height);
        draw_frame(canvas, corner, size);
        const Vec3 first = panel.point(0, 0), last = panel.point(size.x, size.y);
        for_each_tick(first[panel.across], last[panel.across], 80 / size.x,
                      [&](double share, const std::string& label) {
                          const Pixel at = glm::floor(corner + size * Pixel(share, 1)) + 0.5F;
                          canvas.line(at, at + Pixel(0, 4), kInk);
                          canvas.text(at + Pixel(0, 15), label, 0.5F, kInk);
                      });
        for_each_tick(first[panel.down], last[panel.down], 40 / size.y, [&](double share, const std::string& label) {
            const Pixel at = glm::floor(corner + size * Pixel(0, share)) + 0.5F;
            canvas.line(at - Pixel(1, 0), at - Pixel(5, 0), kInk);
            canvas.text(at - Pixel(10, 0), label, 1, kInk);
        });
        canvas.text(corner + size + Pixel(8, -6), kAxisNames[panel.across], 0, kInk);
        canvas.text(corner - Pixel(10, 16), kAxisNames[panel.down], 1, kInk);
        canvas.text(corner + Pixel(std::max(size.x / 2, 50.0F), -14),
                    fmt::format("{} = {:.7g}", kAxisNames[panel.slice.axis], panel.slice.position), 0.5F, kInk);
    }

    /// Each sign has its own stretch of the bar, so that shallow solids stay readable.
    void draw_scale(Canvas& canvas, const glm::ivec2& corner, int height) const {
        constexpr int kWidth = 18;
        const int zero = lowest_ == 0 ? height
                         : highest_ == 0
                             ? 0
                             : static_cast<int>(height * std::clamp(highest_ / (highest_ - lowest_), 0.3F, 0.7F));
        for (int y = 0; y < height; ++y) {
            const float value =
                y < zero ? highest_ * (zero - y - 0.5F) / zero : lowest_ * (y - zero + 0.5F) / (height - zero);
            for (int x = 0; x < kWidth; ++x) canvas.blend(corner.x + x, corner.y + y, colour_of(value));
        }
        draw_frame(canvas, corner, Pixel(kWidth, height));
        const auto mark = [&](double y, const std::string& label) {
            const Pixel at = glm::floor(Pixel(corner.x + kWidth, corner.y + y)) + 0.5F;
            canvas.line(at - Pixel(label == "0" ? kWidth : 0, 0), at + Pixel(4, 0), kInk);
            canvas.text(at + Pixel(10, 0), label, 0, kInk);
        };
        mark(zero, "0");
        for (const auto& [end, length] : {std::pair(highest_, -zero), std::pair(lowest_, height - zero)}) {
            if (end == 0) continue;
            const double pixels = length;
            for_each_tick(0, end, 26 / std::abs(pixels), [&](double share, const std::string& label) {
                if (share != 0) mark(zero + share * pixels, label);
            });
        }
    }

    Palette palette_;
    int columns_, rows_;
    std::vector<int> lefts_, tops_;  ///< Where each column and row starts, and the last ends.
    float lowest_ = 0, highest_ = 0;
};

}  // namespace

std::vector<Slice> parse_slices(const std::string& text, const Box& box, int count) {
    const int axis = text.empty() ? -1 : std::tolower(static_cast<unsigned char>(text[0])) - 'x';
    double position = 0;
    const char* end = text.data() + text.size();
    const bool has_position = text.size() > 2 && text[1] == '=' && std::from_chars(&text[2], end, position).ptr == end;
    if (axis < 0 || axis > 2 || (text.size() > 1 && !has_position))
        throw UsageError(
            fmt::format("--slice needs an axis and perhaps a position, such as y or y=1.5, not '{}'", text));
    if (has_position) return {{axis, position}};
    // Round positions are easier to read, and to ask for again.
    const double spacing = box.size()[axis] / count,
                 unit = spacing > 0 ? std::pow(10, std::floor(std::log10(spacing)) - 1) : 1;
    std::vector<Slice> slices(count);
    for (int i = 0; i < count; ++i)
        slices[i] = {axis, unit * std::round((box.min[axis] + (i + 0.5) * spacing) / unit) + 0.0};
    return slices;
}

Image8 draw_slices(const Field& field, const SliceView& view) {
    Sheet sheet(view, kDistances);
    std::vector<Layers> layers;
    layers.reserve(sheet.panels.size());
    for (const Panel& panel : sheet.panels) layers.push_back({panel.sample(field), {}});
    return sheet.draw(layers);
}

Image8 draw_difference(const Field& field, const Field& other, const SliceView& view) {
    Sheet sheet(view, kDifferences);
    std::vector<Layers> layers;
    for (const Panel& panel : sheet.panels) {
        Layers& layer = layers.emplace_back(Layers{{}, {panel.sample(field), panel.sample(other)}});
        layer.fill.resize(layer.outlines[0].size());
        for (std::size_t i = 0; i < layer.fill.size(); ++i) {
            const Sample &before = layer.outlines[0][i], &after = layer.outlines[1][i];
            layer.fill[i] = {after.distance - before.distance, 0, 0, before.estimate || after.estimate};
        }
    }
    return sheet.draw(layers);
}

}  // namespace kiln
