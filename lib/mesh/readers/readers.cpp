#include "mesh/readers/readers.h"

#include "core/error.h"
#include "core/module.h"
#include "mesh/readers/text_scanner.h"

namespace kiln {
namespace {

/// Assimp reads a cut file of these text formats as a smaller model.
void check_ending(std::string_view extension, std::string_view content) {
    constexpr std::string_view kEndings[][2] = {{".ac", "kids 0"}, {".ase", "}"},
                                                {".dxf", "eof"},   {".ifc", "end-iso-10303-21;"},
                                                {".md5mesh", "}"}, {".smd", "end"}};
    content = content.substr(0, content.find_last_not_of(std::string_view(" \t\r\n\x1A\0", 6)) + 1);
    for (const auto& [format, ending] : kEndings)
        if (extension == format &&
            !is_keyword(content.substr(content.size() - std::min(content.size(), ending.size())), ending))
            throw InputError("is cut short: it does not end with " + in_quotes(ending) + "; copy or export it again");
}

Asset read_by_format(const Path& file, std::string_view content) {
    if (content.empty()) throw InputError("is empty; copy or export it again");
    if (content.starts_with("version https://git-lfs"))
        throw InputError("is a Git LFS pointer, not the file itself; run `git lfs pull`");
    const std::string extension = extension_of(file), name = file.stem().string();
    if (extension == ".3ds") return read_3ds(content);
    if (extension == ".obj") return read_obj(content, name);
    if (extension == ".off") return read_off(content, name);
    if (extension == ".stl") return read_stl(content, name);
    if (extension == ".ply" || content.starts_with("ply")) return read_ply(content, name);
    if (extension == ".gltf" || extension == ".glb" || content.starts_with("glTF")) {
        Asset asset;
        if (module_function<ReadGltf>("gltf", "kiln_read_gltf")(file, content, asset)) return asset;
    }
    check_ending(extension, content);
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
