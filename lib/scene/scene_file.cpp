#include "scene/scene_file.h"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/hash.h"
#include "formats/bake_place.h"
#include "scene/shape_reader.h"
#include "scene/shapes.h"
#include "scene/stage_reader.h"

namespace kiln {
namespace {

constexpr int kSceneVersion = 1;
constexpr std::size_t kMaxSceneBytes = std::size_t{256} << 20;

/// A parser keeps the last of two equal keys, which would silently drop a shape or a move.
class RepeatedKeys : public nlohmann::json::json_sax_t {
public:
    std::optional<std::string> found;

    bool start_object(std::size_t /*size*/) override { return open_.emplace_back(), true; }
    bool end_object() override { return open_.pop_back(), true; }
    bool key(std::string& name) override {
        if (!open_.back().insert(name).second) found = name;
        return !found;
    }

    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool number_integer(number_integer_t /*value*/) override { return true; }
    bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
    bool number_float(number_float_t /*value*/, const std::string& /*text*/) override { return true; }
    bool string(std::string& /*value*/) override { return true; }
    bool binary(binary_t& /*value*/) override { return true; }
    bool start_array(std::size_t /*size*/) override { return true; }
    bool end_array() override { return true; }
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override {
        return false;
    }

private:
    std::vector<std::set<std::string>> open_;
};

nlohmann::json parse_json(const Path& path, std::string_view text) {
    if (text.size() > kMaxSceneBytes)
        throw InputError(path, "a scene can have 256 MB; share shapes through \"definitions\", or bake parts of it");
    RepeatedKeys repeated;
    nlohmann::json::sax_parse(text, &repeated, nlohmann::json::input_format_t::json, true, true);
    if (repeated.found)
        throw InputError(
            path,
            fmt::format(R"(the key "{:.80}" stands twice in one object; keep one, or join several shapes in a "union")",
                        *repeated.found));
    try {
        return nlohmann::json::parse(text, nullptr, true, true);
    } catch (const nlohmann::json::exception& error) {
        constexpr std::size_t kLongestCause = 300;
        const std::string_view message = error.what();
        throw InputError(path,
                         fmt::format("is not JSON in UTF-8: {}", message.substr(message.find(' ') + 1, kLongestCause)));
    }
}

Box read_bounds(const scene::JsonValue& value, int dimensions) {
    value.allow({"min", "max"});
    const Box bounds{value["min"].vector(dimensions), value["max"].vector(dimensions)};
    for (int axis = 0; axis < dimensions; ++axis)
        if (bounds.size()[axis] <= 0) value.fail("needs \"max\" above \"min\" on every axis");
    return bounds;
}

Scene picture_scene(const Path& path) {
    const scene::MaskAsset mask = scene::load_mask(path, false);
    const Vec3 half_size(mask.width / 2.0, mask.height / 2.0, 0);
    double texel = 1;
    Vec3 centre(0);
    if (is_baked_texture(path)) {
        const scene::Reading reading{texture_manifest_of(path)};
        const nlohmann::json json = parse_json(reading.file, MappedFile(reading.file).text());
        const scene::JsonValue root(json, reading);
        if (root["format_version"].number() > 1) root["format_version"].fail("is from a later release; update sdfkiln");
        if (root["checksum"].text() != fmt::format("{:016x}", hash_bytes(MappedFile(path).bytes())))
            throw InputError(
                path, "has changed since it was baked; bake it again, or remove its manifest to use it as a mask");
        texel = root["voxel_size"].number(scene::kPositive);
        centre = root["origin"].vector(2) + texel * (half_size - Vec3(0.5, 0.5, 0));
    }
    return {scene::place(mask.shape, {.scale = Vec3(texel), .move = centre}),
            2,
            {centre - texel * half_size, centre + texel * half_size},
            {},
            texel};
}

}  // namespace

struct SceneFile::Content {
    Content(const Path& path, const VolumeOptions& options) : reading{path}, assets(path.parent_path(), options) {}

    void parse(std::string_view text) {
        json = parse_json(reading.file, text);
        const scene::JsonValue root(json, reading);
        if (root.number("version", kSceneVersion, {1}) > kSceneVersion)
            root["version"].fail("is from a later release; update sdfkiln");
        root.allow({"$schema", "version", "shape", "definitions", "materials", "bounds", "duration", "camera",
                    "cameras", "lights", "sky", "background", "ground", "bounce", "style"});
        reading.duration = root.number("duration", 0, scene::kPositive);
    }

    scene::Reading reading;
    scene::Assets assets;
    nlohmann::json json;
    std::optional<Scene> picture;
};

bool is_baked_texture(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(texture_manifest_of(path), ignored) &&
           MappedFile(texture_manifest_of(path)).text().contains(kTextureKind);
}

bool is_scene_file(const Path& path) {
    const std::string extension = extension_of(path);
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) return false;
    if (extension == ".npy" && is_baked_texture(path))
        throw InputError(path, "is a 2D array, which only other programs read; use its scene, or bake a PNG");
    if (extension != ".json") return extension == ".png";
    return !is_volume(path);
}

SceneFile::SceneFile(const Path& path, const VolumeOptions& options)
    : content_(std::make_unique<Content>(path, options)) {
    if (extension_of(path) == ".png")
        content_->picture = picture_scene(path);
    else
        content_->parse(MappedFile(path).text());
}

SceneFile::SceneFile(const Path& path, std::string_view text, const VolumeOptions& options)
    : content_(std::make_unique<Content>(path, options)) {
    content_->parse(text);
}

SceneFile::~SceneFile() = default;

double SceneFile::duration() const { return content_->reading.duration; }

const std::vector<Path>& SceneFile::files() const { return content_->assets.files(); }

std::uint64_t SceneFile::mesh_hash() const { return content_->assets.mesh_hash(); }

std::unique_ptr<Scene> SceneFile::at(double time) {
    if (content_->picture) return std::make_unique<Scene>(*content_->picture);
    content_->reading.time = time;
    const scene::JsonValue root(content_->json, content_->reading);
    const auto [shape, dimensions] = scene::read_scene_shape(root, content_->assets);
    const std::optional<scene::JsonValue> bounds = root.find("bounds");
    return std::make_unique<Scene>(shape, dimensions, bounds ? read_bounds(*bounds, dimensions) : Box(),
                                   scene::read_stage(root, dimensions));
}

}  // namespace kiln
