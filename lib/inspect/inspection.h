#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspect/report.h"

namespace kiln {

inline constexpr int kMostSlices = 400;

/// What to find out. With no check, slice or surface asked for, it is a field's summary or a mesh's health.
/// Positions and lengths are the engine's.
struct Inspection {
    Path input;
    SubjectOptions subject;
    Engine engine = Engine::kNone;
    std::optional<Box> bounds;

    bool verify = false;
    std::vector<Path> against;
    std::size_t samples = AgainstOptions().samples;
    Path diff;
    std::optional<double> tolerance;

    Path picture;
    std::vector<std::string> slices;  ///< As `parse_slices` takes them.
    int sheet = 1;                    ///< Slices for each one without a position.
    std::optional<int> picture_size;
    Path surface;
};

/// Throws UsageError where the requests do not go together or with the input.
Report inspect(const Inspection& inspection, const Progress& progress = {});

}  // namespace kiln
