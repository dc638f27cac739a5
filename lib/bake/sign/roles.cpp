#include "bake/sign/roles.h"

#include <algorithm>
#include <cmath>

#include "bake/sign/interior.h"

namespace kiln {
namespace {

// Caps stand in for the surface where a part's winding number is one half if it is this close to a half on them.
constexpr double kMostLeak = 0.15;
// A part whose caps are a larger share of it may be one wall of a solid that other parts complete.
constexpr double kMostCapShare = 0.35;
// The winding number in front of a face is 0 among proper solids, -1/2 over a terrain and -1 in a room.
constexpr double kBackdropWinding = -0.25;
constexpr double kRoomWinding = -0.6;
// Within a solid it is 1/2 or more in front of a buried sheet, and 0 in a cavity.
constexpr double kCavityWinding = 0.35;
// In square voxels: one probe does for a part this small.
constexpr double kSmallArea = 16;
// In voxels, and in faces.
constexpr double kLargestSpeck = 1.5;
constexpr std::size_t kPlainestSpeck = 24;

struct Survey {
    double area = 0;
    double volume = 0;
    bool flat = false;
    double own_winding = 0;    ///< The median in front of its faces.
    std::vector<Vec3> probes;  ///< In front of its faces; kept for summed parts only.
};

/// Calls `visit(triangle, point)` at `count` points spread over the triangles by area.
template <class Triangles, class CornersOf, class Visit>
void spread_over(const Triangles& triangles, const CornersOf& corners_of, double area, std::size_t count,
                 const Visit& visit) {
    double passed = 0;
    std::size_t placed = 0;
    for (const auto& triangle : triangles) {
        const Corners t = corners_of(triangle);
        for (passed += area_of(t); placed < count && (placed + 0.5) * area < passed * count; ++placed) {
            // A low-discrepancy sequence, kept away from the edges.
            double u = std::fmod(0.31 + 0.7548776662 * placed, 1.0);
            double v = std::fmod(0.37 + 0.5698402910 * placed, 1.0);
            if (u + v > 1) u = 1 - u, v = 1 - v;
            visit(t, t[0] + (0.05 + 0.85 * u) * (t[1] - t[0]) + (0.05 + 0.85 * v) * (t[2] - t[0]));
        }
    }
}

double median_of(std::vector<double> values) {
    std::ranges::nth_element(values, values.begin() + values.size() / 2);
    return values[values.size() / 2];
}

/// The mean winding number that a part's caps cause on each other, which is zero for one flat hole.
double leak_of(const std::vector<Corners>& caps, const Openings& openings, double cap_area) {
    constexpr int kProbes = 8;
    double sum = 0;
    spread_over(caps, std::identity(), cap_area, kProbes, [&](const Corners& cap, const Vec3& point) {
        const Vec3 step = kGap * normal_of(cap);
        sum += 0.5 * std::abs(openings.winding_at(point + step) + openings.winding_at(point - step));
    });
    return sum / kProbes;
}

/// What a part is on its own.
Survey survey_part(const Shell& shell, std::uint32_t part, std::span<const std::uint32_t> faces, Role& role) {
    Survey survey;
    if (faces.empty()) return survey;
    const Vec3 pivot = shell.corners(faces[0])[0];
    double filled_area = 0;
    Vec3 area_vector(0);
    for (const std::uint32_t face : faces) {
        const Corners t = shell.corners(face);
        role.box.add(box_of(t));
        survey.volume += glm::dot(area_vector_of(t), t[0] - pivot) / 3;
        if (!shell.is_cap(face)) (face < shell.real_faces ? survey.area : filled_area) += area_of(t);
        if (face < shell.real_faces) area_vector += area_vector_of(t);
    }
    const auto real = faces.first(std::ranges::lower_bound(faces, shell.real_faces) - faces.begin());

    // A card of a few faces may be bent; a large sheet must be a plane, or it could hide a solid in its relief.
    survey.flat = glm::length(area_vector) > (real.size() <= kPlainestSpeck ? 0.95 : 0.9999) * survey.area;

    std::vector<Corners> caps;
    shell.append_caps(part, caps);
    double cap_area = 0;
    for (const Corners& cap : caps) cap_area += area_of(cap);
    role.open = !caps.empty();
    // A closed part without volume is a two-sided sheet.
    const bool outward = survey.volume > (role.open ? 0.01 : -0.01) * survey.area;
    // A strip narrower than a slit is closed by its own fillers, which are no wall's far side.
    role.sheet = filled_area > kMostCapShare * survey.area;
    role.speck = max_component(role.box.size()) <= kLargestSpeck && real.size() >= kPlainestSpeck;
    constexpr std::size_t kBoxFaces = 12;
    if (role.speck || (!role.open && outward && real.size() <= kBoxFaces)) {
        role.solid = survey.volume >= 0 || outward;
        return survey;
    }

    const Openings openings(caps, 1);
    std::vector<double> windings;
    bool inverted = false;
    const double wanted = std::clamp(std::sqrt(survey.area) / 4, 3.0, std::min(24.0, 4.0 * real.size()));
    const auto probes = survey.flat && survey.area < kSmallArea ? 1 : static_cast<std::size_t>(wanted);
    const auto corners_of = [&](std::uint32_t face) { return shell.corners(face); };
    spread_over(real, corners_of, survey.area, probes + real.size() / 64, [&](const Corners& t, const Vec3& point) {
        const Vec3 probe = point + kGap * normal_of(t);
        int count = 0;
        shell.cast(
            probe, role.box,
            [&](std::uint32_t node) { return (shell.part_bits[node] & Shell::bit_of_part(part)) != 0; },
            [&](std::uint32_t other) { return other == part; }, [&](std::uint32_t, int step) { count += step; });
        inverted = inverted || count < 0;
        windings.push_back(outward && !role.open ? count : count - openings.winding_at(probe));
        role.overlaps_itself = role.overlaps_itself || windings.back() > 0.5;
        survey.probes.push_back(probe);
    });
    if (!windings.empty()) survey.own_winding = median_of(windings);

    const bool sealed = role.open && !inverted && outward &&
                        (cap_area < 0.02 * survey.area || leak_of(caps, openings, cap_area) < kMostLeak);
    role.solid = role.open ? sealed : outward;
    role.summed = !role.solid || cap_area > kMostCapShare * survey.area;
    role.sheet = role.sheet || inverted || (role.summed && role.open);

    constexpr std::size_t kKeptProbes = 48;
    std::vector<Vec3> kept;
    if (role.summed)
        for (std::size_t i = 0; i < survey.probes.size(); i += survey.probes.size() / kKeptProbes + 1)
            kept.push_back(survey.probes[i]);
    survey.probes = std::move(kept);
    return survey;
}

/// The winding number of all parts but the backdrops.
class Foreground {
public:
    Foreground(const Shell& shell, const std::vector<Role>& roles)
        : shell_(shell),
          roles_(roles),
          openings_(
              openings_of(shell, [&](std::uint32_t part) { return roles[part].summed && !roles[part].backdrop; }, 1)) {}

    double winding_at(const Vec3& point) const {
        int count = 0;
        shell_.cast(
            point, shell_.bounds(), [](std::uint32_t) { return true; },
            [&](std::uint32_t part) { return !roles_[part].backdrop; },
            [&](std::uint32_t, int step) { count += step; });
        return count - openings_.winding_at(point);
    }

private:
    const Shell& shell_;
    const std::vector<Role>& roles_;
    Openings openings_;
};

/// The order of judgement. Larger parts go first, so that a room has left the sum before the props in it are judged;
/// of parts alike in size the inward-facing go first, such as the inverted hull that draws a cartoon's outline.
std::vector<std::vector<std::uint32_t>> rounds_of(const std::vector<Survey>& surveys) {
    std::vector<std::uint32_t> probed;
    for (std::uint32_t part = 0; part < surveys.size(); ++part)
        if (!surveys[part].probes.empty()) probed.push_back(part);
    std::ranges::stable_sort(probed, std::greater(), [&](std::uint32_t part) { return surveys[part].area; });
    std::vector<std::vector<std::uint32_t>> rounds;
    double largest = kInfinity;
    for (const std::uint32_t part : probed) {
        const Survey& survey = surveys[part];
        if (largest >= kSmallArea && 3 * survey.area < largest) largest = survey.area, rounds.resize(rounds.size() + 2);
        rounds[rounds.size() - (survey.volume < 0 && !survey.flat ? 2 : 1)].push_back(part);
    }
    return rounds;
}

/// Marks the backdrops, and returns the solid parts that have a cavity.
std::vector<std::uint32_t> find_backdrops_and_hulls(const Shell& shell, const std::vector<Survey>& surveys,
                                                    std::vector<Role>& roles) {
    const SolidParts solids(shell, roles);
    std::vector<std::uint32_t> hulls;
    std::optional<Foreground> foreground;
    for (const std::vector<std::uint32_t>& round : rounds_of(surveys)) {
        if (!foreground && !round.empty()) foreground.emplace(shell, roles);
        std::vector<std::uint8_t> backdrops(round.size());
        const auto found = parallel_collect<std::uint32_t>(round.size(), 16, [&](std::size_t i, auto& out) {
            const std::vector<Vec3>& probes = surveys[round[i]].probes;
            std::vector<double> windings(probes.size());
            std::ranges::transform(probes, windings.begin(),
                                   [&](const Vec3& probe) { return foreground->winding_at(probe); });
            backdrops[i] = median_of(windings) < kBackdropWinding;
            if (backdrops[i] || surveys[round[i]].area < kSmallArea) return;
            for (std::size_t k = 0; k < probes.size(); ++k)
                if (windings[k] < kCavityWinding)
                    solids.for_each_enclosing(probes[k], [&](std::uint32_t hull) {
                        if (hull != round[i]) out.push_back(hull);
                    });
        });
        hulls.insert(hulls.end(), found.begin(), found.end());
        for (std::size_t i = 0; i < round.size(); ++i)
            if (backdrops[i]) roles[round[i]].backdrop = true, foreground.reset();
    }
    return hulls;
}

}  // namespace

std::vector<Role> assign_roles(const Shell& shell) {
    const Buckets<std::uint32_t> faces(shell.part_count(), [&](auto&& add) {
        for (std::uint32_t face = 0; face < shell.part_of.size(); ++face) add(shell.part_of[face], face);
    });
    std::vector<Role> roles(shell.part_count());
    std::vector<Survey> surveys(roles.size());
    parallel_each(roles.size(), 8,
                  [&](std::size_t part) { surveys[part] = survey_part(shell, part, faces[part], roles[part]); });

    const std::vector<std::uint32_t> hollow = find_backdrops_and_hulls(shell, surveys, roles);

    // The inner faces of a hull must be able to cancel it.
    for (const std::uint32_t hull : hollow) roles[hull].solid = false, roles[hull].summed = true;
    for (std::size_t part = 0; part < roles.size(); ++part) {
        Role& role = roles[part];
        role.room = role.backdrop && surveys[part].area >= kSmallArea && surveys[part].own_winding < kRoomWinding;
        // Neither a closed room nor a lone plane encloses anything, and foliage would make the sum very slow.
        if (role.backdrop && (!role.open || surveys[part].flat)) role.summed = false;
        // The wall of a cavity has its hull behind it.
        if (!role.open && !role.backdrop && role.summed && surveys[part].area >= kSmallArea) role.sheet = false;
    }
    return roles;
}

}  // namespace kiln
