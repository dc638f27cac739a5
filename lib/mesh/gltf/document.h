#pragma once

#include <optional>
#include <string_view>

#include <tiny_gltf.h>
#include <nlohmann/json_fwd.hpp>

#include "core/files.h"

namespace kiln::gltf {

/// The two parts of a .glb file; a .gltf file has only the first.
struct Parts {
    std::string_view json;
    std::string_view binary;
};

/// Empty for the container of glTF 1.
std::optional<Parts> split(std::string_view content);

/// Parses the JSON, within a limit on nesting.
nlohmann::json parse(std::string_view json);

/// Refuses by name each required extension that could change geometry and is not implemented here.
void check_extensions(const nlohmann::json& document);

/// Loads the buffers, views, accessors and meshes, with meshopt views decoded. Images are never opened.
tinygltf::Model load_geometry(const nlohmann::json& document, std::string_view binary, const Path& folder);

/// Throws InputError: the file breaks glTF's rules in the way that `cause` says.
[[noreturn]] void fail(std::string_view cause);

/// `items[index]`, checked.
template <class Items>
auto& item(Items& items, std::int64_t index, std::string_view kind) {
    if (index < 0 || index >= std::ssize(items))
        fail(std::string(kind) + " " + std::to_string(index) + " does not exist");
    return items[index];
}

/// The bytes of a buffer view, checked against its buffer.
Bytes view_bytes(const tinygltf::Model& model, int view);

}  // namespace kiln::gltf
