#include "inspect/subject.h"

#include <cmath>

#include <fmt/core.h>

#include "core/error.h"
#include "formats/bake_files.h"
#include "formats/volume_source.h"
#include "scene/scene_file.h"

namespace kiln {
namespace {

constexpr double kResolution = 128, kPadding = 4;
/// Of a grid that exists only to look at a scene or a mesh.
constexpr double kMostSamples = 1e11;
constexpr std::size_t kSliceMemory = 256 << 20;

MeshRules rules_of(const Recipe& recipe, const Path& bake) {
    const std::optional<SignMode> sign = named<SignMode>(recipe.sign);
    if (!sign) throw InputError(bake, "its manifest has the unknown sign '" + recipe.sign + "'; bake it again");
    MeshRules rules{{recipe.include, recipe.exclude, recipe.tags, recipe.collision_only, recipe.scale, {}, recipe.flip},
                    *sign};
    if (!recipe.up.empty()) rules.level.up = recipe.up == "z" ? UpAxis::kZ : UpAxis::kY;
    return rules;
}

VolumeInfo grid_around(const Box& geometry, std::optional<double> voxel_size, bool is_flat, const Path& path) {
    const double side = max_component(geometry.size());
    if (!(side > 0)) throw InputError(path, "the geometry is a single point, so there is no field to look at");
    const double voxel = voxel_size.value_or(std::ldexp(1.0, std::ilogb(side / (is_flat ? 8 : 1) / kResolution)));
    Vec3 first = glm::floor(geometry.min / voxel) - kPadding, end = glm::ceil(geometry.max / voxel) + (kPadding + 1);
    if (is_flat) first.z = 0, end.z = 1;
    const Vec3 size = end - first;
    if (!(size.x * size.y * size.z <= kMostSamples) || max_component(greater(end, -first)) > 1e12)
        throw InputError(path,
                         fmt::format("a voxel size of {:g} gives too many samples; give a larger --voxel-size", voxel));
    VolumeInfo info;
    info.grid = {voxel, {Index3(first), Index3(end)}};
    info.geometry = geometry;
    return info;
}

}  // namespace

Subject::Subject(const Path& path, const SubjectOptions& options) : path_(path), options_(options) {
    if (is_scene_file(path)) {
        kind_ = SubjectKind::kScene;
        scene_ = SceneFile(path, options.volume).at(0);
    } else if (is_volume(path)) {
        const std::optional<Manifest> manifest = find_manifest(path);
        kind_ = manifest ? SubjectKind::kBake : SubjectKind::kVolume;
        if (manifest) options_.rules = rules_of(manifest->recipe, path);
    } else {
        level_ = read_level({&path, 1}, options.rules.level);
    }
}

Subject::~Subject() = default;

bool Subject::is_flat() const { return scene_ && scene_->dimensions() == 2; }

std::optional<Storage> Subject::storage() const {
    if (!is_stored()) return {};
    if (kind_ == SubjectKind::kVolume)
        return Storage{spelled(*format_of(path_)), "f32", "none", 0, std::filesystem::file_size(path_)};
    const CommittedBake bake((BakePlace(path_)));
    const Encoding& encoding = bake.manifest().encoding;
    Storage storage{spelled(encoding.format), spelled(encoding.precision), spelled(encoding.engine), 0, 0};
    for (const FileEntry& file : list_files(bake)) {
        storage.bytes += file.sum.size;
        if (!encoding.single && !file.samples.empty()) ++storage.chunks;
    }
    return storage;
}

const VolumeInfo& Subject::info() {
    if (info_) return *info_;
    if (is_stored()) {
        unused_reader_ = open_volume(path_);
        info_ = unused_reader_->info();
    } else {
        info_ = grid_around(scene_ ? scene_->surface_bounds() : level_.mesh.bounds(), options_.voxel_size, is_flat(),
                            path_);
    }
    return *info_;
}

void Subject::move_to(const VolumeInfo& info) {
    if (info.offset != Vec3(0)) {
        // Sources sample only whole multiples of the voxel size.
        options_.voxel_size = info.grid.voxel_size;
        return;
    }
    info_ = info;
    info_->value_error = 0;
    info_->has_coarse = info.grid.band > 0;
    info_->band_limit = info.grid.band_limit();
    source_ = {};
    lattice_ = {};
    field_ = {};
}

std::unique_ptr<VolumeReader> Subject::reader() {
    const VolumeInfo& grid_info = info();
    if (is_stored()) return unused_reader_ ? std::move(unused_reader_) : open_volume(path_);
    if (!source_ && scene_) source_ = scene_->source(grid_info.grid, grid_info.is_signed, 0);
    if (!source_) {
        check_precision(level_, grid_info.grid.voxel_size);
        source_ = make_mesh_source(level_.mesh, grid_info.grid, options_.rules.sign);
    }
    return volume_of(source_, grid_info);
}

Lattice Subject::lattice() {
    if (!lattice_) lattice_.emplace(reader());
    return *lattice_;
}

const Field& Subject::field() {
    if (scene_) return *scene_;
    // Slices pass each chunk once, so there is no gain in keeping many.
    const std::size_t memory = options_.volume.memory > 0 ? options_.volume.memory : kSliceMemory;
    if (!field_) field_ = make_volume_field(reader(), {.memory = memory});
    return *field_;
}

}  // namespace kiln
