#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "core/geometry.h"

namespace kiln {

/// A position among the samples, bricks or chunks of one volume, counted from the start of its first chunk.
using Cell = glm::ivec3;

/// As glm::clamp, which calls through a function pointer that the compiler does not inline.
inline Cell clamped(const Cell& at, const Cell& low, const Cell& high) {
    return {std::min(std::max(at.x, low.x), high.x), std::min(std::max(at.y, low.y), high.y),
            std::min(std::max(at.z, low.z), high.z)};
}

/// A loaded part of a volume: a box of samples, or of bricks.
struct Page {
    Cell begin{0};
    Cell size{0};
    const float* values = nullptr;
    std::vector<const float*> bricks = {};  ///< Where banded: the values of each brick.
    std::shared_ptr<const void> storage;
    std::size_t bytes = 0;

    bool holds(const Cell& first, const Cell& last) const {
        const Cell room = begin + size - 1 - last;
        const Cell lead = first - begin;
        return (room.x | room.y | room.z | lead.x | lead.y | lead.z) >= 0;
    }
    std::ptrdiff_t offset(const Cell& at) const {
        return at.x - begin.x + size.x * (at.y - begin.y + std::ptrdiff_t{size.y} * (at.z - begin.z));
    }
};

/// Numbered pages under a memory budget. Finding one takes no lock: a reader holds one lease for a whole batch, and
/// pages are dropped only while nobody holds one.
class PageCache {
public:
    /// Keeps the pages found through it alive until `renew` or its end. A thread holds one lease on a cache at most.
    class Lease {
    public:
        explicit Lease(PageCache& cache) : cache_(cache), lock_(cache.leases_) {}

        /// Page number `id`, from `load()` if it is not there.
        template <class Load>
        const Page& page(std::uint64_t id, Load&& load) {
            if (const Page* found = cache_.find(id)) [[likely]]
                return *found;
            const std::lock_guard once(cache_.loading_[cache_.bucket(id) % cache_.loading_.size()]);
            const Page* found = cache_.find(id);
            return found != nullptr ? *found : cache_.insert(id, load());
        }

        bool must_renew() const { return cache_.over_budget_.load(std::memory_order_relaxed); }

        /// Lets the cache drop pages. All that were found before may be gone.
        void renew();

    private:
        PageCache& cache_;
        std::shared_lock<std::shared_mutex> lock_;
    };

    /// Page numbers are below `page_count`.
    PageCache(std::uint64_t page_count, std::size_t budget);

    std::size_t budget() const { return budget_; }

private:
    struct Entry {
        std::uint64_t id;
        Entry* next;
        std::atomic<std::uint64_t> last_used;
        Page page;
    };

    std::size_t bucket(std::uint64_t id) const { return id & bucket_mask_; }

    const Page* find(std::uint64_t id) {
        for (Entry* entry = buckets_[bucket(id)].load(std::memory_order_acquire); entry; entry = entry->next) {
            if (entry->id != id) continue;
            // Time moves only when a page loads, so that threads seldom write to what others read.
            const std::uint64_t now = loads_.load(std::memory_order_relaxed) / kLoadsPerTick;
            if (entry->last_used.load(std::memory_order_relaxed) != now)
                entry->last_used.store(now, std::memory_order_relaxed);
            return &entry->page;
        }
        return nullptr;
    }

    const Page& insert(std::uint64_t id, Page page);
    void drop_unused();

    static constexpr std::uint64_t kLoadsPerTick = 4;

    std::size_t budget_;
    std::size_t bucket_mask_;
    std::vector<std::atomic<Entry*>> buckets_;
    std::atomic<std::uint64_t> loads_ = 0;
    std::atomic<bool> over_budget_ = false;

    alignas(64) std::shared_mutex leases_;
    std::mutex dropping_;
    std::array<std::mutex, 61> loading_;  ///< By bucket, so that two threads never load one page.
    std::mutex inserting_;                ///< Guards the members below.
    std::vector<std::unique_ptr<Entry>> entries_;
    std::size_t bytes_ = 0;
    std::size_t mappings_ = 0;
};

}  // namespace kiln
