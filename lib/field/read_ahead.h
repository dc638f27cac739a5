#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <thread>

#include "field/volume.h"

namespace kiln {

/// Loads the chunks along paths on a thread of its own, which starts with the first path.
class ReadAhead {
public:
    explicit ReadAhead(const Volume& volume) : volume_(volume) {}

    /// Takes as much of the path as fits in half of the memory budget, counting chunks at their largest.
    void follow(std::span<const Vec3> path);

private:
    void load_wanted(const std::stop_token& stop);

    const Volume& volume_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Vec3> wanted_;  ///< A point in each chunk.
    std::jthread loader_;
};

}  // namespace kiln
