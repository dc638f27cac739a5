#pragma once

#include "scene/node.h"

namespace kiln::scene {

/// A moved copy of a primitive, which saves a pass over the points. Null for any other node.
Shape moved_primitive(const Node& node, const Vec3& move, const Extent& moved_extent);

}  // namespace kiln::scene
