#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "core/progress.h"

namespace kiln {

/// A bar with the time left on standard error. It draws only on a terminal, and erases itself.
class ProgressBar {
public:
    explicit ProgressBar(std::string label);
    ~ProgressBar();

    Progress callback() {
        return [this](double share) { draw(share); };
    }

private:
    using Clock = std::chrono::steady_clock;

    void draw(double share);

    std::string label_;
    bool visible_;
    std::mutex mutex_;
    Clock::time_point started_ = Clock::now();
    Clock::time_point drawn_ = started_;
};

}  // namespace kiln
