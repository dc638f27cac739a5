#pragma once

#include <memory>

#include "core/sample_source.h"
#include "formats/volume_reader.h"
#include "scene/node.h"

namespace kiln::scene {

/// The samples of a shape on `grid`. An unsigned source gives magnitudes. `hash` identifies the shape.
std::unique_ptr<SampleSource> make_shape_source(Shape shape, const Grid& grid, bool is_signed = true,
                                                std::optional<std::uint64_t> hash = {});

/// A dense volume that is never stored: each chunk is computed when it is loaded.
std::unique_ptr<VolumeReader> make_source_reader(std::unique_ptr<SampleSource> source, const Grid& grid,
                                                 const Box& geometry);

}  // namespace kiln::scene
