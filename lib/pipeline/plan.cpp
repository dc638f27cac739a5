#include "pipeline/plan.h"

#include <cmath>

#include <fmt/core.h>

#include "core/error.h"
#include "formats/layout.h"
#include "formats/names.h"
#include "formats/vdb_writer.h"

namespace kiln {
namespace {

constexpr int kDefaultResolution = 128;
constexpr int kDefaultPadding = 4;
constexpr int kLevelSetBand = 3;
// With less, a cell that the surface crosses could have a corner beyond the band.
constexpr int kNarrowestBand = 2;

int band_for(const BakeOptions& options, const Encoding& encoding, const BakeInput& input,
             std::vector<std::string>& warnings) {
    const bool level_set = is_level_set(encoding.format);
    const int earlier = input.earlier ? input.earlier->grid.band : 0;
    int band = options.band.value_or(earlier > 0 ? earlier : level_set ? kLevelSetBand : 0);
    const int narrowest = level_set ? kLevelSetBand : kNarrowestBand;
    if (band > 0 && band < narrowest) {
        warnings.push_back(fmt::format("a band of {} is too narrow for this format; using {}", band, narrowest));
        band = narrowest;
    }
    if (earlier > 0 && (band == 0 || band > earlier))
        throw UsageError(
            fmt::format("the input holds a band of only {} voxels; bake from the mesh for a wider one", earlier));
    return band;
}

double voxel_size_for(const BakeOptions& options, const BakeInput& input) {
    if (input.earlier) {
        const double voxel = input.earlier->grid.voxel_size;
        if (options.resolution || options.voxel_size.value_or(voxel) != voxel)
            throw UsageError(
                fmt::format("a converted bake keeps its voxel size of {}; bake from the mesh for another", voxel));
        return voxel;
    }
    if (options.voxel_size) return *options.voxel_size;
    const double side =
        max_component((options.bounds && !options.resolution ? *options.bounds : input.geometry).size());
    if (!(side > 0)) throw InputError(options.inputs[0], "the geometry is a single point; give --voxel-size");
    return options.resolution ? side / *options.resolution : std::ldexp(1.0, std::ilogb(side / kDefaultResolution));
}

/// The coarsest usable voxel is offered rounded up to two digits.
[[noreturn]] void refuse_grid(const std::string& fault, double voxel_size, const char* lead = "use") {
    throw InputError(
        fmt::format("{}; {} --voxel-size {:.2g} or more, or smaller --bounds", fault, lead, 1.06 * voxel_size));
}

IndexBox samples_for(const BakeOptions& options, const BakeInput& input, const Encoding& encoding, double voxel,
                     int band) {
    if (input.earlier && !options.bounds) return input.earlier->grid.samples;
    const Box box = options.bounds.value_or(input.geometry);
    const double padding = options.bounds ? 0 : options.padding.value_or(std::max(kDefaultPadding, band + 1));
    // A coordinate that misses the lattice only by rounding gets no further layer.
    constexpr double kRounding = 1e-6;
    const Vec3 first = glm::floor(box.min / voxel + kRounding) - padding;
    const Vec3 last = greater(glm::ceil(box.max / voxel - kRounding) + padding, first + 1.0);

    const double side = max_component(last - first) + 1;
    if (!(side <= kMaxDimension))
        refuse_grid(fmt::format("the grid would be {:.3g} voxels long, and the most is {}", side, kMaxDimension),
                    max_component(box.size()) / std::max(1.0, kMaxDimension - 2 * padding - 3));
    const double reach = max_component(greater(last, -first));
    const double farthest = is_level_set(encoding.format) ? kMaxVdbIndex : kMaxLatticeIndex;
    if (reach > farthest)
        refuse_grid(
            fmt::format("the grid would lie {:.3g} voxels from the origin, and the most is {:.3g}", reach, farthest),
            voxel * reach / farthest);

    const IndexBox samples{Index3(first), Index3(last + 1.0)};
    if (!input.earlier) return samples;
    const IndexBox shared = samples.clipped(input.earlier->grid.samples);
    if (min_component(shared.size()) < 2) throw UsageError("--bounds lie outside the bake that is converted");
    return shared;
}

/// Refuses a texture that engines cannot load: they share Direct3D's limit, and Unity counts bytes in 31 bits.
void check_engine_limits(const Manifest& manifest) {
    constexpr double kLongestSide = 2048;
    constexpr double kMostUnityBytes = (1U << 31) - 1024;
    const Encoding& encoding = manifest.encoding;
    const Format format = encoding.format;
    const bool for_unity = format == Format::kVf || format == Format::kAsset;
    if (!for_unity && format != Format::kDds && format != Format::kKtx2) return;
    const Vec3 whole(manifest.grid.samples.size());
    const Vec3 size = encoding.single ? whole : lesser(whole, Vec3(manifest.grid.chunk_size + 1));
    const double bytes = size.x * size.y * size.z * encoding.texel_size();
    const auto fits = [&](const Vec3& sides) {
        return max_component(sides) <= kLongestSide &&
               (!for_unity || sides.x * sides.y * sides.z * encoding.texel_size() <= kMostUnityBytes);
    };
    if (fits(size)) return;
    const std::string fault =
        max_component(size) > kLongestSide
            ? fmt::format("the texture would be {} samples long, and engines load up to {}", max_component(size),
                          kLongestSide)
            : fmt::format("the texture would hold {:.3g} GB, and Unity loads up to 2.1 GB", bytes / 1e9);
    if (!encoding.single) throw InputError(fault + "; use a smaller --chunk-size");
    // The padding keeps its number of voxels.
    const Vec3 padding = greater(whole - manifest.geometry.size() / manifest.grid.voxel_size, Vec3(0)) + 2.0;
    double factor = 1;
    while (!fits(size / factor + lesser(padding, Vec3(128)))) factor *= 1.01;
    refuse_grid(fmt::format("{}; bake chunks with -o FOLDER --format {}", fault, spelled(format)),
                manifest.grid.voxel_size * factor, "or use");
}

void check_precision_suffices(const Manifest& manifest, std::vector<std::string>& warnings) {
    constexpr double kNoticeableVoxels = 0.25;
    const Layout layout(manifest);
    const Encoding& encoding = manifest.encoding;
    if (encoding.precision == Precision::kF16) {
        const Index3 smallest = encoding.single ? layout.grid().samples.size() : Index3(2);
        const double largest = layout.largest_distance() / layout.quantizer(IndexBox{Index3(0), smallest}).multiplier();
        if (largest > kLargestHalf)
            throw InputError(
                fmt::format("values could reach {:.3g}, and f16 ends at {}; use --precision u16 or f32, or a --band",
                            largest, kLargestHalf));
    }
    const double error = (layout.value_error() - manifest.source_error) / manifest.grid.voxel_size;
    if (error > kNoticeableVoxels)
        warnings.push_back(
            fmt::format("{} moves distances by up to {:.2g} voxels here; use a finer --precision, or a narrow --band",
                        spelled(encoding.precision), error));
}

}  // namespace

Encoding plan_encoding(const BakeOptions& options, const BakePlace& place) {
    const std::optional<Format> named_format = format_of(place.volume);
    if (named_format && options.format.value_or(*named_format) != *named_format)
        throw UsageError(fmt::format("--format {} is for a folder of chunks, but -o names one {} volume",
                                     spelled(*options.format), spelled(*named_format)));
    if (place.single() && (options.shard || options.merge))
        throw UsageError("shards are folders of chunks; merge them into a folder, then convert that");
    const Format format = named_format.value_or(options.format.value_or(Format::kRaw));
    const ValueScale scale =
        options.value_scale.value_or(format == Format::kVf ? ValueScale::kLongest : ValueScale::kWorld);
    return {format, options.precision, scale, options.compression, options.engine, place.single(), options.gradient};
}

Manifest plan_bake(const BakeOptions& options, const Encoding& encoding, const BakeInput& input,
                   std::vector<std::string>& warnings) {
    Manifest manifest;
    Grid& grid = manifest.grid;
    grid.band = band_for(options, encoding, input, warnings);
    grid.chunk_size = options.chunk_size.value_or(input.earlier ? input.earlier->grid.chunk_size : grid.chunk_size);
    check_encoding(encoding, grid.band, grid.chunk_size);
    grid.voxel_size = voxel_size_for(options, input);
    if (!(grid.voxel_size >= kMinVoxelSize && grid.voxel_size <= kMaxVoxelSize))
        throw InputError(
            fmt::format("a voxel size of {:g} is not between {:g} and {:g}; change --voxel-size or --scale",
                        grid.voxel_size, kMinVoxelSize, kMaxVoxelSize));
    grid.samples = samples_for(options, input, encoding, grid.voxel_size, grid.band);

    manifest.encoding = encoding;
    manifest.geometry = input.geometry;
    manifest.recipe = input.recipe;
    manifest.has_coarse =
        grid.band > 0 && (!input.earlier || input.earlier->has_coarse || input.earlier->grid.band == 0);
    manifest.source_error = input.earlier ? input.earlier->value_error : 0;
    if (const auto chunks = static_cast<double>(Layout(manifest).size()); chunks > kMaxChunks)
        refuse_grid(fmt::format("the bake would have {:.3g} chunks, and the most is {}", chunks, kMaxChunks),
                    grid.voxel_size * std::cbrt(2 * chunks / kMaxChunks));
    input.check(grid);
    check_engine_limits(manifest);
    check_precision_suffices(manifest, warnings);
    manifest.input_hash = with_release(input.hash());
    manifest.shard = options.shard;
    return manifest;
}

}  // namespace kiln
