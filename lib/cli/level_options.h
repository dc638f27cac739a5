#pragma once

#include <CLI/CLI.hpp>

#include "mesh/level.h"

namespace kiln {

/// Adds --include, --exclude, --tag, --collision-only, --scale, --up and --flip. `options` must outlive parsing.
void add_level_options(CLI::App& app, LevelOptions& options);

}  // namespace kiln
