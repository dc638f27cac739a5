#pragma once

#include <functional>
#include <span>

#include <glm/vec2.hpp>

#include "core/progress.h"

namespace kiln::render {

using Pixel = glm::ivec2;

/// Calls `visit` with the pixels of each tile, from many threads. Tiles are the same for any thread count.
void for_each_tile(int width, int height, const std::function<void(std::span<const Pixel>)>& visit,
                   const Progress& progress = {});

/// The progress of the part of a job that runs from one share of it to another.
Progress part_of(const Progress& progress, double from, double to);

}  // namespace kiln::render
