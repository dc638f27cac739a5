#include "field/read_ahead.h"

#include <utility>

#include "field/volume_distance.h"

namespace kiln {

void ReadAhead::follow(std::span<const Vec3> path) {
    const double side = volume_.info.grid.chunk_size;
    const double capacity = static_cast<double>(volume_.cache.budget()) / 2 / (std::pow(side + 1, 3) * sizeof(float));
    const std::lock_guard lock(mutex_);
    Cell last_chunk(-1);
    for (std::size_t i = 0; i < path.size(); ++i) {
        const Vec3 from = volume_.bounds.closest(path[i == 0 ? 0 : i - 1]);
        const Vec3 to = volume_.bounds.closest(path[i]);
        const double steps = std::ceil(glm::distance(from, to) * volume_.per_voxel / (side / 8)) + 1;
        for (int step = 0; step <= steps && static_cast<double>(wanted_.size()) < capacity; ++step) {
            const Vec3 point = glm::mix(from, to, step / steps);
            const Cell chunk = locate(volume_, point).cell / volume_.info.grid.chunk_size;
            if (std::exchange(last_chunk, chunk) != chunk) wanted_.push_back(point);
        }
    }
    if (!loader_.joinable()) loader_ = std::jthread([this](const std::stop_token& stop) { load_wanted(stop); });
    changed_.notify_one();
}

void ReadAhead::load_wanted(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !wanted_.empty(); }) && !stop.stop_requested()) {
        const Vec3 point = wanted_.front();
        wanted_.pop_front();
        lock.unlock();
        try {
            Cursor cursor(volume_);
            sample_volume(cursor, point);
            cursor.checkpoint();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the query that needs the chunk reports it.
        }
        lock.lock();
    }
}

}  // namespace kiln
