#pragma once

#include <string>

#include "pipeline/bake_job.h"

namespace kiln {

std::string summary_text(const BakeSummary& summary);

/// One line; see schemas/bake-summary.schema.json.
std::string summary_json(const BakeSummary& summary);

}  // namespace kiln
