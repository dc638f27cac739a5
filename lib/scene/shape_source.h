#pragma once

#include <memory>

#include "core/sample_source.h"
#include "scene/node.h"

namespace kiln::scene {

/// The samples of a shape on `grid`. An unsigned source gives magnitudes. `hash` identifies the shape.
std::unique_ptr<SampleSource> make_shape_source(Shape shape, const Grid& grid, bool is_signed = true,
                                                std::optional<std::uint64_t> hash = {});

}  // namespace kiln::scene
