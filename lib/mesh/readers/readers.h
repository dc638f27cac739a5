#pragma once

#include <string>
#include <string_view>

#include "core/files.h"
#include "mesh/asset.h"

namespace kiln {

/// Reads any mesh file with the reader for its format. Every index of the result is in range.
/// Throws InputError, naming the file.
Asset read_asset(const Path& file);

// The readers behind it. They throw InputError without the file's name. `name` is for faces outside any named object.

Asset read_3ds(std::string_view content);
Asset read_obj(std::string_view content, const std::string& name);
Asset read_off(std::string_view content, const std::string& name);
Asset read_ply(std::string_view content, const std::string& name);
Asset read_stl(std::string_view content, const std::string& name);

/// Runs Assimp in a child process, under limits of time and memory that grow with `file_size`.
Asset read_with_assimp(const Path& file, std::size_t file_size);

/// `kiln_read_gltf` of the module "gltf". False for glTF 1, which is Assimp's.
using ReadGltf = bool(const Path& file, std::string_view content, Asset& asset);

/// `kiln_read_assimp` of the module "assimp". It may crash or hang on a broken file.
using ReadAssimp = void(const Path& file, Asset& asset);

}  // namespace kiln
