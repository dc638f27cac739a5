#include "pipeline/bake_input.h"

#include "core/error.h"
#include "core/hash.h"
#include "formats/bake_place.h"
#include "formats/names.h"
#include "formats/volume_source.h"
#include "mesh/corners.h"

namespace kiln {
namespace {

Findings findings_of(const SignReport& report) {
    Findings found{{"parts", report.parts},
                   {"open_parts", report.open_parts},
                   {"rooms", report.rooms},
                   {"flipped_faces", report.flipped_faces},
                   {"duplicate_faces", report.duplicate_faces},
                   {"buried_faces", report.buried_faces},
                   {"thickened_faces", report.thickened_faces}};
    if (report.uncut_faces > 0) found["uncut_faces"] = report.uncut_faces;
    return found;
}

class MeshInput : public BakeInput {
public:
    explicit MeshInput(const BakeOptions& options)
        : level_(read_level(options.inputs, options.level)), sign_(options.sign) {
        const LevelOptions& chosen = options.level;
        geometry = level_.mesh.bounds();
        triangles = level_.mesh.faces.size();
        warnings = level_.warnings;
        const char* up = !chosen.up ? "" : *chosen.up == UpAxis::kY ? "y" : "z";
        recipe = {spelled(sign_), chosen.include, chosen.exclude, chosen.tags, chosen.collision_only, chosen.scale, up,
                  chosen.flip};
    }

    double area_within(const Box& bounds) const override {
        // An estimate needs no more faces than this, and a prime step does not follow a pattern in them.
        const std::size_t step = triangles > 100000 ? 7 : 1;
        double area = 0;
        for (std::size_t face = 0; face < triangles; face += step) {
            const Corners corners = level_.mesh.corners(level_.mesh.faces[face]);
            const Box box = box_of(corners);
            if (!box.overlaps(bounds)) continue;
            const Vec3 shared = lesser(box.max, bounds.max) - greater(box.min, bounds.min);
            area += std::min(area_of(corners), shared.x * shared.y + shared.y * shared.z + shared.z * shared.x);
        }
        return area * step;
    }

    std::size_t memory() const override { return mesh_source_memory(triangles); }

    std::uint64_t hash() const override { return level_.mesh.hash(); }

    void check(const Grid& grid) const override { check_precision(level_, grid.voxel_size); }

    Prepared prepare(const Grid& grid, Device device) override {
        auto source = make_mesh_source(std::move(level_.mesh), grid, sign_, device);
        Prepared prepared{.source = {}, .device = source->device()};
        if (sign_ == SignMode::kAuto) prepared.findings = findings_of(source->report());
        prepared.source = std::move(source);
        return prepared;
    }

private:
    Level level_;
    SignMode sign_;
};

class VolumeInput : public BakeInput {
public:
    explicit VolumeInput(const Path& path) : volume_(open_volume(path)) {
        earlier = volume_->info();
        if (earlier->offset != Vec3(0))
            throw InputError(
                path, "its voxels do not lie on whole multiples of their size; put it in a scene to resample it");
        geometry = earlier->geometry.empty() ? earlier->grid.bounds() : earlier->geometry;
        const std::optional<Manifest> manifest = find_manifest(path);
        if (manifest) recipe = manifest->recipe;
        hash_ = manifest ? hash_bytes(bytes_of(manifest_text(*manifest))) : hash_bytes(MappedFile(path).bytes());
    }

    double area_within(const Box& bounds) const override {
        const Vec3 size = bounds.size();
        return 2 * (size.x * size.y + size.y * size.z + size.z * size.x);
    }
    std::size_t memory() const override { return kCacheBytes; }
    std::uint64_t hash() const override { return hash_; }
    Prepared prepare(const Grid& grid, Device /*device*/) override {
        return {std::make_unique<VolumeSource>(std::move(volume_), grid, kCacheBytes)};
    }

private:
    static constexpr std::size_t kCacheBytes = 64 << 20;

    std::unique_ptr<VolumeReader> volume_;
    std::uint64_t hash_;
};

}  // namespace

bool shapes_meshes(const LevelOptions& level) {
    return !level.include.empty() || !level.exclude.empty() || !level.tags.empty() || level.collision_only ||
           level.scale || level.up || level.flip;
}

std::unique_ptr<BakeInput> open_bake_input(const BakeOptions& options) {
    if (std::ranges::none_of(options.inputs, is_volume)) return std::make_unique<MeshInput>(options);
    if (options.inputs.size() > 1)
        throw UsageError(
            "an earlier bake must be the only input; combine several in a scene, or join shards with --merge");
    if (shapes_meshes(options.level) || options.sign != SignMode::kAuto || options.padding)
        throw UsageError("an earlier bake keeps its objects, signs and padding; bake from the mesh to change them");
    return std::make_unique<VolumeInput>(options.inputs[0]);
}

}  // namespace kiln
