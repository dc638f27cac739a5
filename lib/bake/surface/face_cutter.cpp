#include "bake/surface/face_cutter.h"

#include <cmath>

#include "bake/surface/cells.h"

namespace kiln {
namespace {

// All in voxels.
constexpr double kHairline = kGap / 2;  // A cut that is shorter, or this near a piece's side, is not made.
constexpr double kTouch = 3 * kGap;
constexpr double kUndecidedSide = 0.75;  // A piece this small is cut no further.
// The boundary of summed parts need not follow any face, so it is searched for: pieces up to the first size are
// judged by their corners, and halved down to the second where those disagree.
constexpr double kLargestProbed = 48;
constexpr double kSmallestProbed = 1.5;
// With more cuts than this, halving the piece first keeps the pieces compact and the work near linear.
constexpr std::size_t kFewCuts = 10;
// Nor is a face of about a voxel that this many others pass through, as in a heap of small parts.
constexpr std::size_t kCrowd = 2;
constexpr double kLargestCrowded = 1;

}  // namespace

FaceCutter::FaceCutter(const Shell& shell, const Interior& interior, std::uint32_t face, bool solid_behind)
    : interior_(interior),
      face_(face),
      corners_(shell.corners(face)),
      plane_{corners_[0], normal_of(corners_)},
      solid_behind_(solid_behind) {
    for (int i = 0; i < 3; ++i) sides_[i] = side_plane(corners_[i], corners_[(i + 1) % 3], plane_.normal);
}

bool FaceCutter::meet(const Corners& other, bool summed) {
    const auto apart = [](std::pair<double, double> heights, double unit) {
        return heights.first > kTouch * unit || heights.second < -kTouch * unit;
    };
    const auto heights = heights_of(other, plane_);
    if (apart(heights, 1)) return false;
    double beside = -kInfinity;
    for (const Plane& side : sides_) beside = std::max(beside, heights_of(other, side).first);
    if (beside > kTouch) return false;
    const Vec3 area = area_vector_of(other);
    const double unit = glm::length(area);
    if (apart(heights_of(corners_, {other[0], area}), unit)) return false;
    meets_summed_ = meets_summed_ || summed;
    abuts_ = abuts_ || glm::dot(area, plane_.normal) < -0.9 * unit;
    if (beside > -kHairline || heights.first >= kGap || heights.second < kGap) return true;

    Vec3 ends[2];
    int found = 0;
    for (int i = 0; i < 3; ++i) {
        const Vec3& next = other[(i + 1) % 3];
        const double from = plane_.height_of(other[i]) - kGap;
        const double to = plane_.height_of(next) - kGap;
        if ((from < 0) != (to < 0))
            ends[found++] = other[i] + (next - other[i]) * (from / (from - to)) - kGap * plane_.normal;
    }
    if (found < 2) return true;
    std::optional<Cut> cut = Cut{ends[0], ends[1]};
    for (int i = 0; i < 3 && cut; ++i) cut = behind(*cut, sides_[i]);
    if (cut) cuts_.push_back(*cut);
    return true;
}

std::optional<FaceCutter::Cut> FaceCutter::behind(const Cut& cut, const Plane& plane) {
    const double from = plane.height_of(cut.from);
    const double to = plane.height_of(cut.to);
    if (std::min(from, to) > -kHairline) return {};
    if (std::max(from, to) <= 0) return cut;
    return Cut{from < 0 ? cut.from : cut.to, cut.from + (cut.to - cut.from) * (from / (from - to))};
}

FaceCutter::Cuts FaceCutter::behind(const Cuts& cuts, const Plane& plane) {
    Cuts kept;
    for (const Cut& cut : cuts)
        if (const auto part = behind(cut, plane)) kept.push_back(*part);
    return kept;
}

bool FaceCutter::is_crowded() const {
    return cuts_.size() > kCrowd && max_component(box_of(corners_).size()) < kLargestCrowded;
}

bool FaceCutter::is_tangled() const {
    constexpr std::size_t kManyCuts = 64;
    constexpr double kMostPiecesForACut = 16;
    if (solid_behind_ || cuts_.size() < kManyCuts) return false;
    double length = 0;
    for (const Cut& cut : cuts_) length += glm::distance(cut.from, cut.to);
    // About the number of pieces that lines of this length make, if they lie at random.
    return length * length / area_of(corners_) > kMostPiecesForACut * cuts_.size();
}

Cover FaceCutter::cut(const Box& baked, std::vector<Piece>& pieces) {
    // Away from their faces the summed parts' winding number changes slowly, so one probe does for all the pieces.
    if (cuts_.size() > 1 && !meets_summed_ && max_component(box_of(corners_).size()) < kLargestProbed)
        clear_of_summed_ = !interior_.in_summed_parts(centroid_of(corners_) + kGap * plane_.normal);
    if (is_crowded()) return probe_depth(polygon_of(corners_));
    if (!needs_cutting(corners_)) return cut_piece(polygon_of(corners_), cuts_, pieces);
    const auto in_cells = [&](this const auto& self, const Polygon& polygon, const Cuts& cuts) -> void {
        if (polygon.empty()) return;
        if (const auto plane = cell_plane(polygon, baked)) {
            for (const Plane& side : {*plane, plane->reversed()}) self(clip(polygon, side), behind(cuts, side));
        } else if (const Cover cover = cut_piece(polygon, cuts, pieces); cover != Cover::kInPieces) {
            append_pieces(polygon, face_, cover, pieces);
        }
    };
    in_cells(polygon_of(corners_), cuts_);
    return Cover::kInPieces;
}

Cover FaceCutter::cut_piece(const Polygon& polygon, const Cuts& cuts, std::vector<Piece>& pieces) const {
    if (cuts.empty()) return probe_piece(polygon, pieces);
    const Box box = box_of(polygon);
    if (max_component(box.size()) < kUndecidedSide) return probe_depth(polygon);
    if (cuts.size() > kFewCuts) {
        const Plane plane = halving_plane(box);
        // Halving gains nothing where most cuts cross the plane.
        const auto across = [&](const Cut& cut) { return plane.height_of(cut.from) * plane.height_of(cut.to) < 0; };
        if (2 * std::ranges::count_if(cuts, across) < std::ssize(cuts)) return cut_in_two(polygon, plane, cuts, pieces);
    }
    const auto length = [](const Cut& cut) { return glm::distance(cut.from, cut.to); };
    const std::size_t chosen =
        cuts.size() > kFewCuts ? cuts.size() / 2 : std::ranges::max_element(cuts, {}, length) - cuts.begin();
    return cut_in_two(polygon, side_plane(cuts[chosen].from, cuts[chosen].to, plane_.normal), cuts, pieces);
}

Cover FaceCutter::cut_in_two(const Polygon& polygon, const Plane& plane, const Cuts& cuts,
                             std::vector<Piece>& pieces) const {
    const std::array sides{plane, plane.reversed()};
    const std::array halves{clip(polygon, sides[0]), clip(polygon, sides[1])};
    const auto cover_of = [&](int i) { return cut_piece(halves[i], behind(cuts, sides[i]), pieces); };
    if (halves[0].empty() || halves[1].empty())
        return halves[0].empty() && halves[1].empty() ? Cover::kExposed : cover_of(halves[0].empty() ? 1 : 0);
    const std::array covers{cover_of(0), cover_of(1)};
    if (covers[0] == covers[1]) return covers[0];
    if (is_buried(covers[0]) && is_buried(covers[1])) return std::max(covers[0], covers[1]);
    for (int i = 0; i < 2; ++i)
        if (covers[i] != Cover::kInPieces) append_pieces(halves[i], face_, covers[i], pieces);
    return Cover::kInPieces;
}

Cover FaceCutter::probe_depth(const Polygon& polygon) const {
    const Vec3 middle = middle_of(polygon);
    const auto inside = [&](const Vec3& point, double height) {
        const Vec3 probe = point + height * plane_.normal;
        return clear_of_summed_ ? interior_.solid_part_at(probe) != Interior::Within::kNone : interior_.contains(probe);
    };
    const bool deep = inside(middle, kUndecidedSide) && inside(middle, kGap) && inside(middle, -kUndecidedSide) &&
                      std::ranges::all_of(polygon, [&](const Vec3& corner) { return inside(corner, kGap); });
    return deep ? Cover::kVeiled : Cover::kExposed;
}

Cover FaceCutter::probe_piece(const Polygon& polygon, std::vector<Piece>& pieces) const {
    const Vec3 middle = middle_of(polygon);
    const Vec3 step = kGap * plane_.normal;
    const Interior::Within front = interior_.solid_part_at(middle + step);
    if (front == Interior::Within::kNone) {
        if (clear_of_summed_ || !interior_.in_summed_parts(middle + step)) return Cover::kExposed;
        const Box box = box_of(polygon);
        const double side = max_component(box.size());
        const auto inside = [&](const Vec3& corner) {
            const double distance = glm::distance(corner, middle);
            return distance < kUndecidedSide ||
                   interior_.contains(corner + (middle - corner) * (0.25 / distance) + step);
        };
        if (side > kLargestProbed || !std::ranges::all_of(polygon, inside))
            return side < kSmallestProbed || side > kCellSide ? Cover::kExposed
                                                              : cut_in_two(polygon, halving_plane(box), {}, pieces);
    }
    if (!solid_behind_ && !interior_.contains(middle - step)) return Cover::kCovered;
    return front != Interior::Within::kClosedSolid ? Cover::kVeiled : abuts_ ? Cover::kJoint : Cover::kBuried;
}

}  // namespace kiln
