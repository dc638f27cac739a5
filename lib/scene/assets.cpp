#include "scene/assets.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bake/mesh_source.h"
#include "core/error.h"
#include "mesh/level.h"
#include "scene/shapes.h"
#include "scene/volume_shape.h"

namespace kiln::scene {
namespace {

Image8 coverage_of(const Image16& picture, bool invert) {
    const int channels = picture.channels;
    bool transparent = false;
    for (std::size_t i = channels - 1; channels % 2 == 0 && i < picture.values.size(); i += channels)
        transparent |= picture.values[i] < 0x8000;
    Image8 coverage(picture.width, picture.height, 1);
    for (std::size_t i = 0; i < coverage.values.size(); ++i) {
        const std::uint16_t* pixel = &picture.values[i * channels];
        const int level = transparent    ? pixel[channels - 1]
                          : channels < 3 ? pixel[0]
                                         : std::max({pixel[0], pixel[1], pixel[2]});
        coverage.values[i] = (invert ? 0xFFFF - level : level) >> 8;
    }
    return coverage;
}

std::vector<std::string> read_texts(const JsonValue& value, std::string_view key) {
    std::vector<std::string> texts;
    if (const auto list = value.find(key))
        for (const JsonValue& item : list->items()) texts.push_back(item.text());
    return texts;
}

}  // namespace

MaskAsset load_mask(const Path& path, bool invert) {
    const Image8 coverage = coverage_of(read_png(path), invert);
    try {
        if (Shape shape = mask(coverage)) return {shape, coverage.width, coverage.height};
    } catch (const InputError& error) {
        throw InputError(path, error.what());
    }
    throw InputError(path, "the mask is empty; make the shape bright on dark, or opaque on transparent");
}

template <class Asset, class Load>
const Asset& Assets::cached(std::map<std::string, Asset>& cache, const JsonValue& value, const std::string& settings,
                            const Load& load) {
    const JsonValue name = value["file"];
    const Path file = (folder_ / name.text()).lexically_normal();
    const std::string key = settings + '\0' + file.string();
    if (const auto found = cache.find(key); found != cache.end()) return found->second;
    try {
        files_.push_back(file);
        return cache.emplace(key, load(file)).first->second;
    } catch (const InputError& error) {
        name.fail(error.what());
    }
}

Shape Assets::mesh(const JsonValue& value) {
    const auto resolution = value.find("resolution");
    const int voxels = resolution ? static_cast<int>(resolution->whole_number({4, 2048})) : 128;
    const auto sign_name = value.find("sign");
    const std::size_t sign = sign_name ? sign_name->choice({"auto", "winding", "unsigned"}) : 0;
    LevelOptions level;
    level.include = read_texts(value, "include");
    level.exclude = read_texts(value, "exclude");
    level.tags = read_texts(value, "tags");
    level.flip = value.flag("flip", false);
    const std::string settings =
        fmt::format("{} {} {} {} {} {}", voxels, sign, level.include, level.exclude, level.tags, level.flip);
    return cached(volumes_, value, settings, [&](const Path& file) {
        Mesh read = read_level({&file, 1}, level).mesh;
        mesh_hash_ = hash_value(read.hash(), mesh_hash_);
        return baked_mesh(std::move(read), voxels, static_cast<SignMode>(sign), options_);
    });
}

Shape Assets::volume(const JsonValue& value) {
    return cached(volumes_, value, "", [&](const Path& file) { return scene::volume(open_volume(file), options_); });
}

Shape Assets::mask(const JsonValue& value) {
    const bool invert = value.flag("invert", false);
    const MaskAsset& asset =
        cached(masks_, value, invert ? "inverted" : "", [&](const Path& file) { return load_mask(file, invert); });
    return place(asset.shape, {.scale = Vec3(value.number("width", asset.width, kPositive) / asset.width)});
}

}  // namespace kiln::scene
