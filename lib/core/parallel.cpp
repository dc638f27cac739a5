#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace kiln {

std::size_t thread_count() { return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism); }

void parallel_runs(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
    if (count == 0) return;
    if (count <= grain) return body(0, count);
#ifdef SDFKILN_PLAIN_THREADS
    // The thread sanitizer cannot see how a prebuilt TBB hands work over, and would report every loop.
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(std::min<std::size_t>(thread_count(), 4));
    for (auto& worker : workers)
        worker = std::async(std::launch::async, [&] {
            for (std::size_t begin = 0; (begin = next.fetch_add(grain, std::memory_order_relaxed)) < count;)
                body(begin, std::min(count, begin + grain));
        });
    for (auto& worker : workers) worker.get();
    return;
#endif
    // Isolated, so that a waiting thread does not start an outer task that shares its thread-local buffers.
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(
            tbb::blocked_range<std::size_t>(0, (count + grain - 1) / grain),
            [&](const auto& runs) {
                for (std::size_t run = runs.begin(); run < runs.end(); ++run)
                    body(run * grain, std::min(count, (run + 1) * grain));
            },
            tbb::simple_partitioner());
    });
}

void parallel_in_order(std::size_t count, const std::function<void(std::size_t)>& body) {
    std::atomic<std::size_t> next = 0;
    parallel_each(std::min(count, thread_count()), 1, [&](std::size_t /*worker*/) {
        try {
            for (std::size_t i = next++; i < count; i = next++) body(i);
        } catch (...) {
            next = count;
            throw;
        }
    });
}

}  // namespace kiln
