#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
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
    // Otherwise an error in an outer loop would end this one early, and its caller would keep half a result.
    tbb::task_group_context own(tbb::task_group_context::isolated);
    // Isolated, so that a waiting thread does not start an outer task that shares its thread-local buffers or locks.
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(
            tbb::blocked_range<std::size_t>(0, (count + grain - 1) / grain),
            [&](const auto& runs) {
                for (std::size_t run = runs.begin(); run < runs.end(); ++run)
                    body(run * grain, std::min(count, (run + 1) * grain));
            },
            tbb::simple_partitioner(), own);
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

void parallel_stream(const std::function<StreamJob()>& next) {
    using Finish = std::function<void()>;
#ifdef SDFKILN_PLAIN_THREADS
    for (std::future<Finish> running;;) {
        const StreamJob job = next();
        std::future<Finish> before =
            std::exchange(running, job ? std::async(std::launch::async, job) : std::future<Finish>());
        if (before.valid()) before.get()();
        if (!job) return;
    }
#endif
    const auto take = [&](tbb::flow_control& control) {
        StreamJob job = next();
        if (!job) control.stop();
        return job;
    };
    tbb::parallel_pipeline(
        thread_count() + 1,
        tbb::make_filter<void, StreamJob>(tbb::filter_mode::serial_in_order, take) &
            tbb::make_filter<StreamJob, Finish>(tbb::filter_mode::parallel,
                                                [](const StreamJob& job) { return job(); }) &
            tbb::make_filter<Finish, void>(tbb::filter_mode::serial_in_order, [](const Finish& finish) { finish(); }));
}

}  // namespace kiln
