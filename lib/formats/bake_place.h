#pragma once

#include <optional>
#include <string>

#include "core/files.h"
#include "formats/manifest.h"

namespace kiln {

inline constexpr const char* kIndexName = "index.bin";

/// Whether `name` can only mean a file directly in a folder.
bool is_plain_name(const std::string& name);

/// Where a bake's files lie. All names follow from the path that the user gave, and none from a manifest's text.
struct BakePlace {
    Path folder;
    std::string volume;  ///< The name of a single volume; empty for a folder of chunks.

    /// From a bake's folder, its manifest or its single volume, which need not exist.
    explicit BakePlace(const Path& path);

    bool single() const { return !volume.empty(); }
    Path path() const { return single() ? folder / volume : folder; }
    std::string manifest_name() const { return single() ? volume + ".json" : "manifest.json"; }
    std::string coarse_name() const { return volume + ".coarse"; }

    /// Hidden, so that engines do not import it. Exists only during a bake and after an interrupted one.
    Path staging() const { return folder / ("." + (single() ? volume + "." : "") + "sdfkiln-staging"); }
    Path staged_files() const { return staging() / "files"; }
    /// The new manifest, from the moment of the commit until every staged file has been moved.
    Path journal() const { return staging() / "journal"; }

    bool has_manifest() const;
};

/// The newest committed bake at a place, even if its writer was killed while moving files.
class CommittedBake {
public:
    /// Throws InputError.
    explicit CommittedBake(BakePlace place);

    const BakePlace& place() const { return place_; }
    const Manifest& manifest() const { return manifest_; }

    MappedFile open(const std::string& name) const;

private:
    BakePlace place_;
    bool journaled_ = false;
    Manifest manifest_;
};

/// Whether `path` names a stored volume and not a mesh or a scene. It may still be missing or damaged.
bool is_volume(const Path& path);

/// Whether `place` is a VDB or NanoVDB file without a manifest.
bool is_foreign_level_set(const BakePlace& place);

/// The manifest of a bake; empty for another program's level set. Throws InputError.
std::optional<Manifest> find_manifest(const Path& path);

}  // namespace kiln
