#include "formats/manifest.h"

#include <charconv>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "formats/bake_place.h"
#include "formats/layout.h"

namespace kiln {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kGenerator = "sdfkiln";
constexpr std::size_t kBlockDigits = 8;
constexpr int kMaxDepth = 8;

std::string hex(std::uint64_t value) { return fmt::format("{:016x}", value); }

template <class Vector>
Json triple(const Vector& v) {
    return Json::array({v.x, v.y, v.z});
}

/// What an engine needs to place and decode the texture that covers `samples`.
void describe_box(Json& json, const Layout& layout, const IndexBox& samples) {
    const double voxel = layout.grid().voxel_size;
    json["origin"] = triple(layout.grid().position(samples.begin));
    json["dimensions"] = triple(samples.size());
    json["box_center"] = triple(Vec3(samples.begin + samples.end - std::int64_t{1}) * (voxel / 2));
    json["box_size"] = triple(Vec3(samples.size()) * voxel);
    const Quantizer quantizer = layout.quantizer(samples);
    json["value_multiplier"] = quantizer.multiplier();
    json["value_offset"] = quantizer.offset();
}

Json source_json(const Manifest& manifest) {
    const Recipe& recipe = manifest.recipe;
    Json json;
    json["voxel_size"] = manifest.grid.voxel_size;
    json["min"] = triple(manifest.geometry.min);
    json["max"] = triple(manifest.geometry.max);
    json["value_error"] = manifest.source_error;
    json["hash"] = hex(manifest.input_hash);
    json["sign"] = recipe.sign;
    json["include"] = recipe.include;
    json["exclude"] = recipe.exclude;
    json["tags"] = recipe.tags;
    json["collision_only"] = recipe.collision_only;
    json["flip"] = recipe.flip;
    if (recipe.scale) json["scale"] = *recipe.scale;
    if (!recipe.up.empty()) json["up"] = recipe.up;
    if (!manifest.findings.empty()) json["found"] = manifest.findings;
    return json;
}

void require(bool good, const std::string& key) {
    if (!good) throw InputError(fmt::format("\"{}\" is missing or not valid", key));
}

template <class Value>
Value member(const Json& json, const char* key) {
    try {
        return json.at(key).get<Value>();
    } catch (const Json::exception&) {
        require(false, key);
        throw;
    }
}

std::int64_t whole(double value, std::int64_t low, std::int64_t high, const char* key) {
    require(value >= static_cast<double>(low) && value <= static_cast<double>(high) && value == std::floor(value), key);
    return static_cast<std::int64_t>(value);
}

std::int64_t whole_member(const Json& json, const char* key, std::int64_t low, std::int64_t high) {
    return whole(member<double>(json, key), low, high, key);
}

Vec3 vector_member(const Json& json, const char* key) {
    const auto values = member<std::vector<double>>(json, key);
    require(values.size() == 3, key);
    return {values[0], values[1], values[2]};
}

Index3 index_member(const Json& json, const char* key, std::int64_t low, std::int64_t high) {
    const Vec3 v = vector_member(json, key);
    return {whole(v.x, low, high, key), whole(v.y, low, high, key), whole(v.z, low, high, key)};
}

template <class Enum>
Enum enum_member(const Json& json, const char* key) {
    const auto value = named<Enum>(member<std::string>(json, key));
    require(value.has_value(), key);
    return *value;
}

std::uint64_t from_hex(std::string_view text, const char* key) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 16);
    require(error == std::errc() && end == text.end(), key);
    return value;
}

std::uint64_t hex_member(const Json& json, const char* key) { return from_hex(member<std::string>(json, key), key); }

void read_source(const Json& json, Manifest& manifest) {
    Recipe& recipe = manifest.recipe;
    manifest.grid.voxel_size = member<double>(json, "voxel_size");
    manifest.geometry = {vector_member(json, "min"), vector_member(json, "max")};
    require(!manifest.geometry.empty(), "min");
    manifest.source_error = member<double>(json, "value_error");
    require(manifest.source_error >= 0, "value_error");
    manifest.input_hash = hex_member(json, "hash");
    recipe.sign = member<std::string>(json, "sign");
    recipe.include = member<std::vector<std::string>>(json, "include");
    recipe.exclude = member<std::vector<std::string>>(json, "exclude");
    recipe.tags = member<std::vector<std::string>>(json, "tags");
    recipe.collision_only = member<bool>(json, "collision_only");
    recipe.flip = member<bool>(json, "flip");
    if (json.contains("scale")) recipe.scale = member<double>(json, "scale");
    if (json.contains("up")) recipe.up = member<std::string>(json, "up");
    if (json.contains("found")) manifest.findings = member<Findings>(json, "found");
}

Encoding read_encoding(const Json& json) {
    return {enum_member<Format>(json, "format"),
            enum_member<Precision>(json, "precision"),
            enum_member<ValueScale>(json, "value_scale"),
            enum_member<Compression>(json, "compression"),
            enum_member<Engine>(json, "engine"),
            !member<bool>(json, "chunked"),
            member<int>(json, "channels") == 4};
}

void read_grid(const Json& json, Manifest& manifest) {
    const Index3 first = index_member(json, "first_sample", -kMaxLatticeIndex, kMaxLatticeIndex);
    const IndexBox stored{first, first + index_member(json, "dimensions", 2, kMaxDimension)};
    const EngineAxes axes(manifest.encoding.engine);
    Grid& grid = manifest.grid;
    grid.samples = axes.turned(stored);
    grid.chunk_size = static_cast<int>(whole_member(json, "chunk_size", kMinChunkSize, kMaxChunkSize));
    grid.band = static_cast<int>(whole_member(json, "band", 0, kMaxBand));
    manifest.has_coarse = grid.band > 0 && member<bool>(json, "coarse");
    require(grid.voxel_size >= kMinVoxelSize && grid.voxel_size <= kMaxVoxelSize &&
                member<double>(json, "voxel_size") == axes.to_engine(grid).voxel_size,
            "voxel_size");
    require(vector_member(json, "origin") == axes.to_engine(grid).origin(), "origin");
    check_encoding(manifest.encoding, grid.band, grid.chunk_size);
    require(Layout(manifest).size() <= kMaxChunks, "dimensions");
}

void read_files(const Json& json, Manifest& manifest) {
    for (const Json& file : member<Json>(json, "files")) {
        const auto name = member<std::string>(file, "name");
        if (!is_plain_name(name))
            throw InputError(fmt::format("the file \"{}\" is not in the manifest's folder", name));
        manifest.files.push_back({name, {member<std::uint64_t>(file, "size"), hex_member(file, "checksum")}, {}});
    }
    require(manifest.files.size() > (manifest.encoding.single && manifest.has_coarse ? 1 : 0), "files");
    if (!manifest.encoding.single) return;
    const auto digits = member<std::string>(json, "block_checksums");
    require(digits.size() == kBlockDigits * Layout(manifest).block_count(), "block_checksums");
    for (std::size_t at = 0; at < digits.size(); at += kBlockDigits)
        manifest.block_checksums.push_back(
            from_hex(std::string_view(digits).substr(at, kBlockDigits), "block_checksums"));
}

Json parse_json(std::string_view text) {
    // Copying a value recurses, so deep nesting would overflow the stack.
    return Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
        if (depth > kMaxDepth) throw InputError("it is nested too deeply");
        return true;
    });
}

}  // namespace

std::string manifest_text(const Manifest& manifest) {
    const Layout layout(manifest);
    const Grid& grid = layout.grid();
    const Encoding& encoding = manifest.encoding;
    Json json;
    json["generator"] = kGenerator;
    json["format_version"] = kFormatVersion;
    json["format"] = spelled(encoding.format);
    json["chunked"] = !encoding.single;
    json["engine"] = spelled(encoding.engine);
    json["voxel_size"] = grid.voxel_size;
    json["first_sample"] = triple(grid.samples.begin);
    describe_box(json, layout, grid.samples);
    json["value_scale"] = spelled(encoding.value_scale);
    json["value_error"] = layout.value_error() * layout.axes().units;
    json["precision"] = spelled(encoding.precision);
    json["channels"] = encoding.channels();
    json["compression"] = spelled(encoding.compression);
    json["chunk_size"] = grid.chunk_size;
    json["band"] = grid.band;
    json["band_limit"] = grid.band_limit();
    json["coarse"] = manifest.has_coarse;
    json["source"] = source_json(manifest);
    if (const auto& shard = manifest.shard) json["shard"] = {{"index", shard->index}, {"count", shard->count}};
    Json& files = json["files"] = Json::array();
    for (const FileEntry& file : manifest.files) {
        files.push_back({{"name", file.name}, {"size", file.sum.size}, {"checksum", hex(file.sum.checksum)}});
        if (!file.samples.empty()) describe_box(files.back(), layout, file.samples);
    }
    if (encoding.single) {
        std::string digits;
        for (const std::uint32_t checksum : manifest.block_checksums) digits += fmt::format("{:08x}", checksum);
        json["block_checksums"] = digits;
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

bool same_job(Manifest a, Manifest b) {
    for (Manifest* manifest : {&a, &b}) {
        manifest->findings.clear();
        manifest->shard.reset();
        manifest->files.clear();
        manifest->block_checksums.clear();
    }
    return manifest_text(a) == manifest_text(b);
}

Manifest parse_manifest(std::string_view text, const Path& file) {
    std::int64_t version = 0;
    try {
        const Json json = parse_json(text);
        require(member<std::string>(json, "generator") == kGenerator, "generator");
        version = whole_member(json, "format_version", 1, INT32_MAX);
        if (version <= kFormatVersion) {
            Manifest manifest;
            manifest.encoding = read_encoding(json);
            read_source(member<Json>(json, "source"), manifest);
            read_grid(json, manifest);
            read_files(json, manifest);
            if (json.contains("shard")) {
                const Json& shard = json["shard"];
                const auto count = static_cast<int>(whole_member(shard, "count", 1, INT32_MAX));
                manifest.shard = {static_cast<int>(whole_member(shard, "index", 0, count - 1)), count};
            }
            return manifest;
        }
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        throw InputError(file, fmt::format("is not a valid sdfkiln manifest: {}; bake again", error.what()));
    }
    throw NewerFormatError(file, fmt::format("has format version {}, and this release reads up to {}; update sdfkiln",
                                             version, kFormatVersion));
}

}  // namespace kiln
