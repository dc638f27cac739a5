#include "mesh/readers/readers.h"

#include "core/error.h"
#include "core/module.h"

namespace kiln {
namespace {

Asset read_by_format(const Path& file, std::string_view content) {
    if (content.empty()) throw InputError("is empty; copy or export it again");
    if (content.starts_with("version https://git-lfs"))
        throw InputError("is a Git LFS pointer, not the file itself; run `git lfs pull`");
    const std::string extension = extension_of(file), name = file.stem().string();
    if (extension == ".obj") return read_obj(content, name);
    if (extension == ".off") return read_off(content, name);
    if (extension == ".stl") return read_stl(content, name);
    if (extension == ".ply" || content.starts_with("ply")) return read_ply(content, name);
    if (extension == ".gltf" || extension == ".glb" || content.starts_with("glTF")) {
        Asset asset;
        if (module_function<ReadGltf>("gltf", "kiln_read_gltf")(file, content, asset)) return asset;
    }
    return read_with_assimp(file, content.size());
}

}  // namespace

Asset read_asset(const Path& file) {
    const MappedFile mapped(file);
    try {
        return read_by_format(file, mapped.text());
    } catch (const InputError& error) {
        throw InputError(file, error.what());
    }
}

}  // namespace kiln
