#include "field/page_cache.h"

#include <bit>

namespace kiln {
namespace {

constexpr std::uint64_t kMaxBuckets = 1 << 16;

// Each page with values may be a mapped file, and Linux allows a process 65,530 mappings.
constexpr std::size_t kMaxMappings = 24000;

}  // namespace

void PageCache::Lease::renew() {
    lock_.unlock();
    cache_.drop_unused();
    lock_.lock();
}

PageCache::PageCache(std::uint64_t page_count, std::size_t budget)
    : budget_(budget), bucket_mask_(std::bit_ceil(std::min(page_count, kMaxBuckets)) - 1), buckets_(bucket_mask_ + 1) {}

const Page& PageCache::insert(std::uint64_t id, Page page) {
    const std::lock_guard lock(inserting_);
    std::atomic<Entry*>& head = buckets_[bucket(id)];
    page.bytes += sizeof(Entry);
    entries_.push_back(std::unique_ptr<Entry>(new Entry{id, head, ++loads_ / kLoadsPerTick, std::move(page)}));
    Entry& entry = *entries_.back();
    head.store(&entry, std::memory_order_release);
    bytes_ += entry.page.bytes;
    mappings_ += entry.page.values != nullptr ? 1 : 0;
    if (bytes_ > budget_ || mappings_ > kMaxMappings) over_budget_ = true;
    return entry.page;
}

void PageCache::drop_unused() {
    // One thread waits for the leases to end. The others queue here, and not as readers that would starve it.
    const std::lock_guard first(dropping_);
    if (!over_budget_) return;
    const std::lock_guard alone(leases_);
    std::ranges::sort(entries_, std::greater{}, [](const auto& entry) { return entry->last_used.load(); });
    for (const auto& entry : entries_) buckets_[bucket(entry->id)] = nullptr;
    // An eighth goes at once, so that this is rare. A few pages stay under any budget, for one sample may need them.
    constexpr std::size_t kMinPages = 8;
    while (entries_.size() > kMinPages && (bytes_ > budget_ / 8 * 7 || mappings_ > kMaxMappings / 8 * 7)) {
        bytes_ -= entries_.back()->page.bytes;
        mappings_ -= entries_.back()->page.values != nullptr ? 1 : 0;
        entries_.pop_back();
    }
    for (const auto& entry : entries_) entry->next = buckets_[bucket(entry->id)].exchange(entry.get());
    over_budget_ = false;
}

}  // namespace kiln
