#include "bake/mesh_sampler.h"

#include <limits>

#include "bake/distance/kernel.h"
#include "core/hash.h"

namespace kiln {
namespace {

const std::uint8_t* bits_in(const void* words) { return static_cast<const std::uint8_t*>(words); }

/// Kept by each thread between requests.
struct Buffers {
    std::vector<std::uint64_t> dense_signs;
    std::vector<SignField::BrickBits> brick_signs;
    BrickSet squared;
};

Buffers& buffers() {
    thread_local Buffers kept;
    return kept;
}

}  // namespace

MeshSampler::MeshSampler(Mesh mesh, const Grid& grid, SignMode sign)
    : grid_(grid), mesh_(std::move(mesh), grid, sign), engine_(std::make_unique<SimdEngine>()) {}

void MeshSampler::move_to(const Gpu& gpu) {
    engine_ = gpu.engine_for(mesh_.distances().triangles());
    device_ = Device::kCuda;
}

DistanceRequest MeshSampler::request_for(Layer layer, const IndexBox& box) const {
    if (layer == Layer::kCoarse) return {box, kCoarseStride, 0};
    return {layer == Layer::kBand ? box.scaled(kBrickSide) : box, 1, grid_.band};
}

float MeshSampler::limit_of(Layer layer) const {
    return layer != Layer::kCoarse && grid_.band > 0 ? grid_.band_limit() : std::numeric_limits<float>::max();
}

void MeshSampler::dense(const IndexBox& samples, std::span<float> out) const {
    std::vector<std::uint64_t>& inside = buffers().dense_signs;
    if (mesh_.signs() != nullptr) mesh_.signs()->dense(samples, inside);
    DistanceRequest request = request_for(Layer::kDense, samples);
    if (mesh_.signs() != nullptr) request.inside = inside.data();
    mesh_.distances().dense(*engine_, request, out);
    finish_distances(out.data(), samples.count(), mesh_.signs() != nullptr ? bits_in(inside.data()) : nullptr,
                     static_cast<float>(grid_.voxel_size), limit_of(Layer::kDense), out.data());
}

void MeshSampler::coarse(const IndexBox& nodes, std::span<float> out) const {
    mesh_.distances().dense(*engine_, request_for(Layer::kCoarse, nodes), out);
    finish_distances(out.data(), nodes.count(), nullptr, static_cast<float>(grid_.voxel_size), limit_of(Layer::kCoarse),
                     out.data());
}

void MeshSampler::band(const IndexBox& bricks, BrickSet& out) const {
    static const Brick far = [] {
        Brick brick;
        brick.fill(std::numeric_limits<float>::infinity());
        return brick;
    }();
    std::vector<SignField::BrickBits>& signs = buffers().brick_signs;
    BrickSet& squared = buffers().squared;
    if (mesh_.signs() != nullptr) {
        mesh_.signs()->bricks(bricks, signs);
    } else {
        signs.assign(bricks.count(), {});
    }
    DistanceRequest request = request_for(Layer::kBand, bricks);
    if (mesh_.distances().has_veiled()) {
        mesh_.signs()->dense(request.box, buffers().dense_signs);
        request.inside = buffers().dense_signs.data();
    }
    mesh_.distances().bricks(*engine_, request, squared);

    const float limit = limit_of(Layer::kBand);
    out.box = bricks;
    out.slots.resize(signs.size());
    out.bricks.clear();
    for (std::size_t i = 0; i < signs.size(); ++i) {
        std::uint64_t any = 0;
        std::uint64_t all = ~any;
        for (const std::uint64_t word : signs[i]) any |= word, all &= word;
        const bool one_sign = any == 0 || ~all == 0;
        const bool reached = squared.slots[i] != BrickSet::kOutside;
        out.slots[i] = any == 0 ? BrickSet::kOutside : BrickSet::kInside;
        if (!reached && one_sign) continue;
        const Brick& source = reached ? squared.bricks[squared.slots[i]] : far;
        const bool near =
            finish_distances(source.data(), kBrickSamples, bits_in(signs[i].data()),
                             static_cast<float>(grid_.voxel_size), limit, out.bricks.emplace_back().data());
        if (near || !one_sign) {
            out.slots[i] = out.bricks.size() - 1;
        } else {
            out.bricks.pop_back();
        }
    }
}

std::optional<Fingerprint> MeshSampler::fingerprint(Layer layer, const IndexBox& box) const {
    const DistanceRequest request = request_for(layer, box);
    const std::uint64_t hash = hash_value(grid_.voxel_size, mesh_.distances().fingerprint(request));
    if (layer == Layer::kCoarse || mesh_.signs() == nullptr) return Fingerprint::of(hash, hash);
    // Sign is global: a distant edit seldom changes it, but only the signs themselves can prove that.
    return Fingerprint{hash_value(mesh_.signs()->fingerprint(request.box), hash),
                       [=, this] { return hash_signs(layer, box, hash); }};
}

std::uint64_t MeshSampler::hash_signs(Layer layer, const IndexBox& box, std::uint64_t hash) const {
    if (layer == Layer::kBand) {
        mesh_.signs()->bricks(box, buffers().brick_signs);
        return hash_bytes(std::as_bytes(std::span(buffers().brick_signs)), hash);
    }
    mesh_.signs()->dense(box, buffers().dense_signs);
    return hash_bytes(std::as_bytes(std::span(buffers().dense_signs)), hash);
}

double MeshSampler::work(Layer layer, const IndexBox& box) const {
    const DistanceRequest request = request_for(layer, box);
    const auto [area, triangles] = mesh_.distances().load_within(request.region());
    // Roughly nanoseconds, from profiles of levels and scans.
    const auto samples = static_cast<double>(request.box.count());
    return layer == Layer::kBand ? 0.05 * samples + 15 * (grid_.band + 4) * area + 800 * triangles
                                 : 8 * samples + 800 * triangles;
}

}  // namespace kiln
