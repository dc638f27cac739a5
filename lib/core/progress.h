#pragma once

#include <functional>

namespace kiln {

/// Told the finished share of a long job, from 0 to 1. Called from any thread.
using Progress = std::function<void(double)>;

}  // namespace kiln
