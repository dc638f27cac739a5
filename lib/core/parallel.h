#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace kiln {

/// How many threads parallel loops use.
std::size_t thread_count();

/// Calls `body(begin, end)` on all cores, for the runs of `grain` indices that make up [0, count).
/// The runs do not depend on the number of threads.
void parallel_runs(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body);

/// Starts the indices strictly in order, so that threads work on neighbours and share what those have cached.
void parallel_in_order(std::size_t count, const std::function<void(std::size_t)>& body);

/// Does its work on any thread, and returns what remains to be done in order.
using StreamJob = std::function<std::function<void()>()>;

/// Overlaps the jobs that `next` gives, one at a time, until it gives an empty one.
void parallel_stream(const std::function<StreamJob()>& next);

template <class Body>
void parallel_each(std::size_t count, std::size_t grain, Body&& body) {
    parallel_runs(count, grain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) body(i);
    });
}

/// What `body(i, out)` appends to `out` for each index, in the order of the indices.
template <class Item, class Body>
std::vector<Item> parallel_collect(std::size_t count, std::size_t grain, Body&& body) {
    std::vector<std::vector<Item>> runs((count + grain - 1) / grain);
    parallel_runs(count, grain, [&](std::size_t begin, std::size_t end) {
        std::vector<Item> run;
        for (std::size_t i = begin; i < end; ++i) body(i, run);
        runs[begin / grain] = std::move(run);
    });
    std::size_t total = 0;
    for (const auto& run : runs) total += run.size();
    std::vector<Item> items;
    items.reserve(total);
    for (auto& run : runs) {
        items.insert(items.end(), run.begin(), run.end());
        run = {};
    }
    return items;
}

}  // namespace kiln
