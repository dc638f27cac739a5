#include "pipeline/scene_input.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/hash.h"
#include "formats/bake_place.h"
#include "formats/names.h"

namespace kiln {
namespace {

std::uint64_t hash_of_file(const Path& path, std::uint64_t seed) {
    // A manifest's checksums stand for all of its bake.
    const std::optional<Manifest> manifest = is_volume(path) ? find_manifest(path) : std::nullopt;
    return manifest ? hash_bytes(bytes_of(manifest_text(*manifest)), seed) : hash_bytes(MappedFile(path).bytes(), seed);
}

/// The box of all the surface, which bounds the distances outside a bake. An endless one is cut off far away.
Box geometry_of(const Scene& scene) {
    const Box bounds = scene.surface_bounds();
    const Box reach = scene.reach();
    if (!scene.has_own_bounds() && std::isfinite(max_component(reach.size()))) return bounds;
    const Box far = bounds.grown(1000 * max_component(bounds.size()));
    return {far.closest(reach.min), far.closest(reach.max)};
}

class SceneInput final : public BakeInput {
public:
    SceneInput(InputScene input, SignMode sign) : input_(std::move(input)), sign_(sign) {
        geometry = geometry_of(*input_.scene);
        recipe.sign = spelled(sign);
    }

    BakeOptions settled(BakeOptions options) const override {
        const Scene& scene = *input_.scene;
        const Box bounds = scene.surface_bounds();
        if (geometry.min == bounds.min && geometry.max == bounds.max) return options;
        const double side = max_component(bounds.size());
        if (options.resolution) options.voxel_size = side / *std::exchange(options.resolution, {});
        if (!options.bounds) options.bounds = scene.has_own_bounds() ? bounds : bounds.grown(side / 32);
        return options;
    }

    /// From the share of a coarse lattice that lies within half a step of the surface.
    double area_within(const Box& bounds) const override {
        const double step = max_component(bounds.size()) / 32;
        const Index3 counts = glm::max(Index3(bounds.size() / step + 0.5), Index3(1));
        std::vector<Vec3> points;
        for_each_index({Index3(0), counts}, [&](const Index3& at) {
            points.push_back(bounds.min + bounds.size() * (Vec3(at) + 0.5) / Vec3(counts));
        });
        std::vector<Sample> samples(points.size());
        input_.scene->sample(points, samples);
        const auto near = [&](const Sample& sample) { return std::abs(sample.distance) <= step / 2; };
        return step * step * static_cast<double>(std::ranges::count_if(samples, near));
    }

    std::uint64_t hash() const override { return input_.hash; }

    Prepared prepare(const Grid& grid, Device /*device*/) override {
        return {input_.scene->source(grid, sign_ != SignMode::kUnsigned, input_.hash)};
    }

private:
    InputScene input_;
    SignMode sign_;
};

}  // namespace

std::optional<InputScene> read_input_scene(const BakeOptions& options) {
    if (std::ranges::none_of(options.inputs, is_scene_file)) {
        if (options.time || options.spread || extension_of(options.output) == ".png")
            throw UsageError(
                "--time is for scenes, and --spread and PNG output for 2D ones; sdf-inspect --slice draws a slice of a "
                "bake");
        return {};
    }
    if (options.inputs.size() > 1)
        throw UsageError("a scene or a mask must be the only input; name the others in a scene");
    if (shapes_meshes(options.level))
        throw UsageError("options that choose or place objects are for meshes; a scene does that itself");
    if (options.device == Device::kCuda) throw UsageError("scenes are baked on the CPU; leave out --device");

    const double time = options.time.value_or(0);
    SceneFile file(options.inputs[0], {.memory = options.memory / 2});
    InputScene input{file.at(time), hash_value(time, file.mesh_hash())};
    std::vector<Path> sources = file.files();
    sources.push_back(options.inputs[0]);
    for (const Path& source : sources) {
        if (std::error_code ignored;
            std::filesystem::equivalent(BakePlace(source).path(), BakePlace(options.output).path(), ignored))
            throw InputError(source, "is both an input and the output; choose another -o");
        input.hash = hash_of_file(source, input.hash);
    }
    return input;
}

std::unique_ptr<BakeInput> make_scene_input(InputScene input, const BakeOptions& options) {
    if (options.spread || extension_of(options.output) == ".png")
        throw UsageError(
            "the scene is 3D, and --spread and PNG output are for 2D; name a volume such as x.vdb, or draw it with "
            "sdf-raymarch");
    return std::make_unique<SceneInput>(std::move(input), options.sign);
}

}  // namespace kiln
