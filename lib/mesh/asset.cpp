#include "mesh/asset.h"

#include <fmt/core.h>

#include "core/error.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {

void Asset::add_object(std::string name, Mesh mesh, std::uint32_t parent) {
    AssetNode& node = nodes.emplace_back();
    node.name = std::move(name);
    node.parent = parent;
    node.meshes = {static_cast<std::uint32_t>(meshes.size())};
    meshes.push_back(std::move(mesh));
    has_origins = false;
}

bool is_tag_property(std::string_view name) { return is_keyword(name, "tag") || is_keyword(name, "tags"); }

void add_tags(std::string_view value, std::vector<std::string>& tags) {
    while (!value.empty()) {
        const std::size_t end = std::min(value.find_first_of(",;"), value.size());
        if (const std::string_view tag = trimmed(value.substr(0, end)); !tag.empty()) tags.emplace_back(tag);
        value.remove_prefix(std::min(end + 1, value.size()));
    }
}

void check_level_size(double count) {
    if (count > kMaxLevelSize)
        throw InputError(fmt::format("{:.0f} triangles or vertices are past the limit of {}; bake the level in parts",
                                     count, kMaxLevelSize));
}

}  // namespace kiln
