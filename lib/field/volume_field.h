#pragma once

#include <cstddef>
#include <memory>

#include "field/field.h"
#include "formats/volume_reader.h"

namespace kiln {

enum class Interpolation { kTrilinear, kTricubic };

struct VolumeOptions {
    std::size_t memory = 0;  ///< Bytes of chunks to keep loaded; 0 is half of the machine's memory.
    Interpolation interpolation = Interpolation::kTrilinear;
};

/// A stored volume as a field. Chunks load on first use, and those unused for longest are dropped under the budget.
std::unique_ptr<Field> make_volume_field(std::unique_ptr<VolumeReader> reader, const VolumeOptions& options = {});

/// The field of a bake's folder or manifest, or of a single volume.
inline std::unique_ptr<Field> open_volume_field(const Path& path, const VolumeOptions& options = {}) {
    return make_volume_field(open_volume(path), options);
}

}  // namespace kiln
