#pragma once

// What libkiln_vdb.so offers. It is the only part of sdfkiln that needs OpenVDB.

#include <memory>
#include <string>

#include "core/bricks.h"
#include "core/files.h"
#include "core/module.h"

namespace kiln {

/// A level set in memory. Safe from many threads.
class LevelSet {
public:
    virtual ~LevelSet() = default;

    /// Returns `BrickSet::kOutside` or `kInside` for a uniform brick; otherwise fills `out` and returns 0.
    virtual std::uint32_t read_brick(const Index3& brick, Brick& out) const = 0;

    double voxel_size = 1;
    Vec3 offset{0};  ///< The position of voxel (0, 0, 0).
    float background = 0;
    IndexBox active;
};

/// Reads the grid named "surface", or else the first level set, of a VDB or NanoVDB file. Throws InputError.
KILN_MODULE_EXPORT void kiln_read_level_set(Bytes file, bool nano, const Path& path, std::unique_ptr<LevelSet>& out);

/// Turns one of our VDB files into a NanoVDB file, in place.
KILN_MODULE_EXPORT void kiln_make_nanovdb(std::string& file);

}  // namespace kiln
