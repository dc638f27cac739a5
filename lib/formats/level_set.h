#pragma once

#include <memory>
#include <string>

#include "formats/encoding.h"
#include "formats/vdb_module.h"
#include "formats/volume_reader.h"

namespace kiln {

/// Loads the OpenVDB module and reads a VDB or NanoVDB file with it. Throws InputError, naming `path`.
std::unique_ptr<LevelSet> read_level_set(Bytes file, Format format, const Path& path);

/// Turns one of our VDB files into a NanoVDB file.
std::string make_nanovdb(std::string vdb);

/// The given bricks of a level set, with its background replaced by `limit`.
Chunk read_bricks(const LevelSet& level_set, const IndexBox& bricks, float limit);

/// Opens a level set that has no manifest.
std::unique_ptr<VolumeReader> open_foreign_level_set(const Path& path);

}  // namespace kiln
