#include "formats/bake_place.h"

#include <unistd.h>

#include <utility>

#include "core/error.h"

namespace kiln {
namespace {

bool is_there(const Path& path) { return ::access(path.c_str(), F_OK) == 0; }

bool is_folder(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

bool is_volume_manifest(const Path& path) { return path.extension() == ".json" && format_of(path.stem()); }

/// The staged file goes first: it is renamed to the final one, never the other way.
std::optional<MappedFile> open_staged(const Path& staged) {
    try {
        return MappedFile(staged);
    } catch (const InputError&) {
        return {};
    }
}

}  // namespace

bool is_plain_name(const std::string& name) {
    return !name.empty() && name != "." && name != ".." &&
           name.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

BakePlace::BakePlace(const Path& path) : folder(path) {
    if (is_folder(path)) return;
    if (format_of(path)) volume = path.filename();
    if (is_volume_manifest(path)) volume = path.stem();
    if (single() || path.filename() == manifest_name()) folder = path.parent_path();
    if (folder.empty() && !single()) folder = ".";
}

bool BakePlace::has_manifest() const { return is_there(journal()) || is_there(folder / manifest_name()); }

CommittedBake::CommittedBake(BakePlace place) : place_(std::move(place)) {
    const Path file = place_.folder / place_.manifest_name();
    if (!place_.has_manifest()) {
        if (!is_there(place_.path())) throw InputError(place_.path(), "does not exist");
        if (!place_.single() && !is_folder(place_.path()))
            throw InputError(place_.path(),
                             "is not a bake, a volume or a scene; if it is a mesh, bake it with sdf-bake first");
        throw InputError(place_.path(), "is not a finished bake: " + file.string() + " is missing; run sdf-bake");
    }
    const std::optional<MappedFile> journal = open_staged(place_.journal());
    journaled_ = journal.has_value();
    manifest_ = journal ? parse_manifest(journal->text(), file) : parse_manifest(MappedFile(file).text(), file);
    if (manifest_.encoding.single != place_.single())
        throw InputError(file, "has been renamed; a folder has manifest.json, and the volume x.npy has x.npy.json");
}

MappedFile CommittedBake::open(const std::string& name) const {
    if (journaled_)
        if (auto staged = open_staged(place_.staged_files() / name)) return std::move(*staged);
    return MappedFile(place_.folder / name);
}

bool is_volume(const Path& path) {
    return is_folder(path) || format_of(path) || is_volume_manifest(path) || path.filename() == "manifest.json";
}

bool is_foreign_level_set(const BakePlace& place) {
    const auto format = format_of(place.volume);
    return format && is_level_set(*format) && !place.has_manifest();
}

std::optional<Manifest> find_manifest(const Path& path) {
    const BakePlace place(path);
    if (is_foreign_level_set(place)) return {};
    return CommittedBake(place).manifest();
}

}  // namespace kiln
