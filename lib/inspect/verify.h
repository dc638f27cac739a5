#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/progress.h"

namespace kiln {

struct Verification {
    std::int64_t files = 0;
    bool has_checksums = false;
    std::vector<std::string> problems;  ///< Each names its file.
};

/// Reads all of a stored volume and checks it against its checksums. Damage is a problem, not an exception.
Verification verify_volume(const Path& path, const Progress& progress = {});

}  // namespace kiln
