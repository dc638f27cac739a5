#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "core/error.h"
#include "core/geometry.h"

namespace kiln {

/// Adds --bounds=X0,Y0,Z0,X1,Y1,Z1. `bounds` must outlive parsing.
inline CLI::Option* add_bounds_option(CLI::App& app, std::optional<Box>& bounds, const std::string& help) {
    const auto set = [&bounds](const std::vector<double>& numbers) {
        bounds = Box{{numbers[0], numbers[1], numbers[2]}, {numbers[3], numbers[4], numbers[5]}};
        if (!glm::all(glm::lessThanEqual(bounds->min, bounds->max)) || !std::isfinite(max_component(bounds->size())))
            throw UsageError("--bounds needs the least corner and then the greatest: X0,Y0,Z0,X1,Y1,Z1");
    };
    return app.add_option_function<std::vector<double>>("--bounds", set, help)
        ->delimiter(',')
        ->expected(6)
        ->allow_extra_args(false)
        ->option_text("X0,Y0,Z0,X1,Y1,Z1");
}

}  // namespace kiln
