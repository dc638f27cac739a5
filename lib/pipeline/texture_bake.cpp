#include "pipeline/texture_bake.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include <fmt/core.h>

#include "core/error.h"
#include "core/hash.h"
#include "core/parallel.h"
#include "formats/names.h"
#include "formats/npy_header.h"
#include "formats/png.h"
#include "scene/scene_file.h"

namespace kiln {
namespace {

constexpr double kDefaultSpread = 8;
constexpr int kDefaultResolution = 256;

struct Texture {
    double texel_size = 1;
    Vec3 origin{0};  ///< The centre of the bottom left texel.
    int width = 0;
    int height = 0;
    Precision precision = Precision::kF32;  ///< Floats are a NumPy array, and the others a PNG.
    double spread = kDefaultSpread;

    int top_level() const { return precision == Precision::kU8 ? 0xFF : 0xFFFF; }
};

Precision precision_for(const BakeOptions& options) {
    const std::string extension = extension_of(options.output);
    if (extension != ".png" && extension != ".npy")
        throw UsageError("a 2D scene bakes to x.png or x.npy; extrude it for a volume");
    if (options.band || options.format || options.value_scale || options.chunk_size || options.shard || options.merge ||
        options.gradient || options.engine != Engine::kNone || options.compression != Compression::kNone)
        throw UsageError(
            "a distance texture has no band, chunks, engine, value scale or gradient; a PNG's range is set by "
            "--spread");
    if (extension == ".npy" && (options.precision != Precision::kF32 || options.spread))
        throw UsageError("a 2D .npy holds whole distances as f32; write a PNG for --precision and --spread");
    if (options.precision == Precision::kF16) throw UsageError("a PNG needs --precision u8 or u16");
    return extension == ".png" && options.precision == Precision::kF32 ? Precision::kU8 : options.precision;
}

Texture plan_texture(const Scene& scene, const BakeOptions& options) {
    Texture texture{.precision = precision_for(options), .spread = options.spread.value_or(kDefaultSpread)};
    const Box box = options.bounds.value_or(scene.surface_bounds());
    const double side = std::max(box.size().x, box.size().y);
    const double usual = scene.texel_size() > 0 ? scene.texel_size() : side / kDefaultResolution;
    texture.texel_size = options.resolution ? side / *options.resolution : options.voxel_size.value_or(usual);
    const bool fills = options.bounds || scene.has_own_bounds();
    const double padding = options.padding ? *options.padding : fills ? 0 : std::ceil(texture.spread);
    const Vec3 counts = glm::max(glm::ceil(box.size() / texture.texel_size - 1e-6), 1.0) + 2 * padding;
    if (!(texture.texel_size > 0 && counts.x * counts.y <= kMaxImagePixels))
        throw InputError(
            fmt::format("a texture can have 1 to {} texels; change --resolution or --bounds", kMaxImagePixels));
    texture.width = static_cast<int>(counts.x);
    texture.height = static_cast<int>(counts.y);
    texture.origin = (box.centre() - 0.5 * (counts - 1.0) * texture.texel_size) * Vec3(1, 1, 0);
    return texture;
}

/// Each texel as `encode(distance)`, rows from the top.
template <class Value, class Encode>
Image<Value> sample_texture(const Scene& scene, const Texture& texture, const Progress& progress,
                            const Encode& encode) {
    constexpr int kTile = 16;
    Image<Value> image(texture.width, texture.height, 1);
    const IndexBox all{Index3(0), {texture.width, texture.height, 1}};
    const IndexBox tiles = all.blocks(kTile);
    std::atomic<std::int64_t> done = 0;
    parallel_each(tiles.count(), 4, [&](std::int64_t index) {
        const IndexBox tile = all.clipped(IndexBox{tiles.at(index), tiles.at(index) + Index3(1)}.scaled(kTile));
        std::vector<Vec3> points;
        for_each_index(tile,
                       [&](const Index3& at) { points.push_back(texture.origin + texture.texel_size * Vec3(at)); });
        std::vector<Sample> samples(points.size(), scene.sample_at(0.5 * (points.front() + points.back())));
        // Beyond its spread a PNG is plain white or black.
        const bool plain = texture.precision != Precision::kF32 &&
                           std::abs(samples[0].distance) > (texture.spread + kTile) * texture.texel_size;
        if (!plain) scene.sample(points, samples);
        for_each_index(tile, [&](const Index3& at) {
            *image.pixel(at.x, texture.height - 1 - at.y) = encode(samples[tile.offset(at)].distance);
        });
        if (++done % tiles.end.x == 0) progress(static_cast<double>(done) / static_cast<double>(tiles.count()));
    });
    return image;
}

std::vector<std::byte> texture_file(const Scene& scene, const Texture& texture, bool is_signed,
                                    const Progress& progress) {
    const auto value = [&](float distance) { return is_signed ? distance : std::abs(distance); };
    const auto level = [&](float distance) {
        const double share = 0.5 - 0.5 * value(distance) / (texture.spread * texture.texel_size);
        return std::lround(std::clamp(share, 0.0, 1.0) * texture.top_level());
    };
    if (texture.precision == Precision::kU8)
        return encode_png(sample_texture<std::uint8_t>(scene, texture, progress, level));
    if (texture.precision == Precision::kU16)
        return encode_png(sample_texture<std::uint16_t>(scene, texture, progress, level));
    const Image<float> image = sample_texture<float>(scene, texture, progress, value);
    const std::string header =
        npy_header("<f4", std::array<std::size_t, 2>{std::size_t(image.height), std::size_t(image.width)});
    std::vector<std::byte> file;
    for (const Bytes piece : {bytes_of(header), std::as_bytes(std::span(image.values))})
        file.insert(file.end(), piece.begin(), piece.end());
    return file;
}

std::string manifest_of(const Texture& texture, Bytes file) {
    const std::string levels =
        texture.precision == Precision::kF32
            ? ""
            : fmt::format("  \"spread\": {},\n  \"zero_level\": {},\n", texture.spread, texture.top_level() / 2.0);
    return fmt::format(R"({{
  "format_version": 1,
  "kind": "{}",
  "voxel_size": {},
  "origin": [{}, {}],
  "dimensions": [{}, {}],
  "precision": "{}",
{}  "checksum": "{:016x}"
}}
)",
                       kTextureKind, texture.texel_size, texture.origin.x, texture.origin.y, texture.width,
                       texture.height, spelled(texture.precision), levels, hash_bytes(file));
}

/// The texture is written in full before either of the earlier files is touched.
void write_texture(const Path& path, Bytes file, const std::string& manifest) {
    std::error_code error;
    if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
    const Path staged = path.parent_path() / ("." + path.filename().string() + ".sdfkiln-staging");
    replace_file(staged, file);
    replace_file(texture_manifest_of(path), bytes_of(manifest));
    std::filesystem::rename(staged, path, error);
    if (error) throw MachineError(path, "cannot be replaced: " + error.message());
}

}  // namespace

BakeSummary bake_texture(const Scene& scene, const BakeOptions& options, const Progress& progress) {
    const Texture texture = plan_texture(scene, options);
    for (const Path& path : {options.output, texture_manifest_of(options.output)})
        if (std::error_code ignored; std::filesystem::exists(path, ignored) && !is_baked_texture(options.output))
            throw InputError(path, "is there already, and is not a baked texture; remove it, or choose another -o");

    BakeSummary summary;
    summary.output = options.output;
    summary.dry_run = options.dry_run;
    summary.manifest.grid = {
        texture.texel_size, {Index3(0), {texture.width, texture.height, 1}}, std::max(texture.width, texture.height)};
    summary.manifest.geometry = scene.surface_bounds();
    summary.offset = texture.origin;
    const int texel_bytes = texture.precision == Precision::kU8 ? 1 : texture.precision == Precision::kU16 ? 2 : 4;
    const double bytes = 1.0 * texel_bytes * texture.width * texture.height;
    summary.estimate = {bytes, 2 * bytes};
    if (options.dry_run) return summary;

    const std::vector<std::byte> file = texture_file(scene, texture, options.sign != SignMode::kUnsigned, progress);
    write_texture(options.output, file, manifest_of(texture, file));
    summary.tally = {1, 0, file.size()};
    return summary;
}

}  // namespace kiln
