#pragma once

#include <optional>
#include <vector>

#include "bake/mesh_source.h"
#include "formats/manifest.h"
#include "mesh/level.h"

namespace kiln {

/// What sdf-bake is asked to do. Lengths are in world units. An empty value takes its default.
struct BakeOptions {
    std::vector<Path> inputs;
    Path output;
    LevelOptions level;
    SignMode sign = SignMode::kAuto;

    std::optional<double> voxel_size;
    std::optional<int> resolution;  ///< Voxels along the geometry's longest side.
    std::optional<int> padding;     ///< Voxels.
    std::optional<Box> bounds;
    std::optional<int> chunk_size;
    std::optional<int> band;  ///< Voxels; 0 is dense.

    std::optional<double> time;    ///< Of a scene, in seconds.
    std::optional<double> spread;  ///< Texels from the edge of a 2D shape to white or black.

    std::optional<Format> format;
    std::optional<ValueScale> value_scale;
    Precision precision = Precision::kF32;
    Compression compression = Compression::kNone;
    Engine engine = Engine::kNone;
    bool gradient = false;

    Device device = Device::kAuto;
    std::size_t memory = 0;  ///< Bytes; 0 for what the machine has.
    std::optional<Shard> shard;
    bool merge = false;
    bool dry_run = false;
    bool force = false;
    bool strict = false;
};

}  // namespace kiln
