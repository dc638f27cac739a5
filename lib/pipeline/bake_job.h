#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/progress.h"
#include "pipeline/bake_options.h"
#include "pipeline/cost.h"
#include "pipeline/tally.h"

namespace kiln {

/// What a bake did or, in a dry run, would do.
struct BakeSummary {
    Path output;
    bool dry_run = false;
    Manifest manifest;
    Vec3 offset{0};  ///< Added to lattice positions; not zero only in a 2D texture.
    std::size_t triangles = 0;
    Cost estimate;
    Tally tally;
    Device device = Device::kCpu;
    std::vector<std::string> warnings;
    bool refused_as_strict = false;  ///< There were warnings under `strict`, so nothing was written.
};

struct BakeObserver {
    Progress progress = [](double) {};
    /// Told the name of each stage as it ends.
    std::function<void(const char*)> stage_ended = [](const char*) {};
};

/// Throws an Error; an earlier bake then stays whole.
BakeSummary bake(const BakeOptions& options, const BakeObserver& observer = {});

}  // namespace kiln
