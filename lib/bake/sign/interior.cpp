#include "bake/sign/interior.h"

#include <deque>
#include <ranges>

namespace kiln {
namespace {

// Behind a wide sheet the winding number is just under one half, and approximation must not lift it over.
constexpr double kLevelThreshold = 0.56;
// Single points get a rougher winding number, and a face that is wrongly buried does more harm than one wrongly kept.
constexpr double kSureThreshold = 0.66;
constexpr double kPlainStrictness = 3;

}  // namespace

Openings openings_of(const Shell& shell, const std::function<bool(std::uint32_t)>& counts, double strictness) {
    std::vector<Corners> caps;
    for (std::uint32_t part = 0; part < shell.part_count(); ++part)
        if (counts(part)) shell.append_caps(part, caps);
    return {caps, strictness};
}

SolidParts::SolidParts(const Shell& shell, const std::vector<Role>& roles) : shell_(shell) {
    for (std::uint32_t part = 0; part < roles.size(); ++part)
        if (roles[part].solid) parts_.push_back(part), boxes_.push_back(roles[part].box);
    tree_ = Bvh(boxes_.size(), [&](std::size_t i) { return boxes_[i]; });
}

void SolidParts::for_each_enclosing(const Vec3& point, const std::function<void(std::uint32_t)>& visit) const {
    thread_local std::vector<std::pair<std::uint32_t, int>> counts;
    counts.clear();
    Box within;
    std::uint64_t bits = 0;
    tree_.overlapping({point, point}, [&](std::uint32_t i) {
        counts.emplace_back(parts_[i], 0);
        within.add(boxes_[i]);
        bits |= Shell::bit_of_part(parts_[i]);
    });
    if (counts.empty()) return;
    std::ranges::sort(counts);
    const auto find = [&](std::uint32_t part) {
        return std::ranges::lower_bound(counts, part, {}, &std::pair<std::uint32_t, int>::first);
    };
    shell_.cast(
        point, within, [&](std::uint32_t node) { return (shell_.part_bits[node] & bits) != 0; },
        [&](std::uint32_t part) {
            const auto at = find(part);
            return at != counts.end() && at->first == part;
        },
        [&](std::uint32_t part, int step) { find(part)->second += step; });
    for (const auto& [part, count] : counts)
        if (count > 0) visit(part);
}

Interior::Interior(const Shell& shell, const std::vector<Role>& roles)
    : shell_(shell), solids_(shell, roles), threshold_(kLevelThreshold), layers_of_part_(roles.size()) {
    for (std::size_t part = 0; part < roles.size(); ++part) {
        layers_of_part_[part] = roles[part].solid ? 1 : 0;
        open_.push_back(roles[part].open);
        if (roles[part].summed) summed_box_.add(roles[part].box);
    }
    // Summed apart, so that a room does not hide the props in it.
    for (const bool backdrop : {false, true}) {
        const auto counts = [&](std::uint32_t part) { return roles[part].summed && roles[part].backdrop == backdrop; };
        if (std::ranges::any_of(std::views::iota(0U, shell.part_count()), counts)) add_summed_layer(counts, 1);
    }
    node_layers_ = shell.node_bits([&](std::uint32_t part) { return layers_of_part_[part]; });
}

Interior::Interior(const Shell& shell)
    : shell_(shell), solids_(shell, {}), threshold_(0.5), layers_of_part_(shell.part_count()) {
    add_summed_layer([](std::uint32_t) { return true; }, kPlainStrictness);
}

void Interior::add_summed_layer(const std::function<bool(std::uint32_t)>& counts, double strictness) {
    summed_.push_back(openings_of(shell_, counts, strictness));
    summed_print_ = hash_value(std::array{threshold_, strictness}, summed_.back().hash + summed_print_);
    for (std::uint32_t part = 0; part < layers_of_part_.size(); ++part)
        if (counts(part)) layers_of_part_[part] |= 1U << summed_.size();
}

Interior::Within Interior::solid_part_at(const Vec3& point) const {
    Within found = Within::kNone;
    solids_.for_each_enclosing(point, [&](std::uint32_t part) {
        found = std::max(found, open_[part] ? Within::kOpenSolid : Within::kClosedSolid);
    });
    return found;
}

bool Interior::in_summed_parts(const Vec3& point) const {
    if (!summed_box_.contains(point)) return false;
    std::array<int, kMaxLayers> counts{};
    shell_.cast(
        point, summed_box_, [&](std::uint32_t node) { return node_layers_[node] > 1; },
        [&](std::uint32_t part) { return layers_of_part_[part] > 1; },
        [&](std::uint32_t part, int step) {
            for (int layer = 1; layer < kMaxLayers; ++layer)
                counts[layer] += step * (layers_of_part_[part] >> layer & 1);
        });
    for (std::size_t i = 0; i < summed_.size(); ++i)
        if (counts[i + 1] - summed_[i].winding_at(point) > kSureThreshold) return true;
    return false;
}

std::uint64_t Interior::fingerprint(std::int64_t tile_y, std::int64_t tile_z) const {
    std::uint64_t sum = summed_print_;
    for_each_face_in_beam(shell_, tile_y, tile_z, [&](std::uint32_t face) {
        sum += hash_value(shell_.corners(face), layers_of_part_[shell_.part_of[face]]);
    });
    return sum;
}

void Interior::fill(const Index3& tile, const Beam& beam, TileBits& inside) const {
    beam.at_least(tile.x, 0, 1, inside);
    thread_local std::deque<TileBits> masks;
    for (std::size_t i = 0; i < summed_.size(); ++i) {
        std::vector<int> counts;
        summed_[i].mark(
            tile, threshold_,
            [&](int count) -> const TileBits& {
                const std::size_t place = std::ranges::find(counts, count) - counts.begin();
                if (place == counts.size()) {
                    counts.push_back(count);
                    if (place == masks.size()) masks.emplace_back();
                    beam.at_least(tile.x, static_cast<int>(i) + 1, count, masks[place]);
                }
                return masks[place];
            },
            inside);
    }
}

}  // namespace kiln
