#include "cli/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include <spdlog/spdlog.h>

namespace kiln {

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), visible_(::isatty(STDERR_FILENO) != 0 && spdlog::should_log(spdlog::level::info)) {}

ProgressBar::~ProgressBar() {
    if (drawn_ != started_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::draw(double share) {
    constexpr int kWidth = 30;
    if (!visible_ || share <= 0) return;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    const Clock::time_point now = Clock::now();
    if (!lock || now - drawn_ < std::chrono::milliseconds(100)) return;
    drawn_ = now;
    share = std::min(share, 1.0);
    const long left = std::lround(std::chrono::duration<double>(now - started_).count() * (1 - share) / share);
    const std::string bar(static_cast<std::size_t>(share * kWidth), '#');
    const std::string line = fmt::format("\r{} [{:<{}}] {:3.0f}%  {}:{:02} left\033[K", label_, bar, kWidth,
                                         share * 100, left / 60, left % 60);
    std::fputs(line.c_str(), stderr);
}

}  // namespace kiln
