#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

namespace kiln {

/// Keeps the last `capacity` values that were made. Threads that ask for one key at once make it once.
template <class Key, class Value>
class SharedCache {
public:
    explicit SharedCache(std::size_t capacity) : capacity_(capacity) {}

    /// `make()` returns a shared pointer to the value.
    template <class Make>
    std::shared_ptr<const Value> get(const Key& key, Make&& make) {
        const std::shared_ptr<Entry> entry = entry_for(key);
        const std::lock_guard lock(entry->making);
        if (!entry->value) entry->value = make();
        return entry->value;
    }

private:
    struct Entry {
        std::mutex making;
        std::shared_ptr<const Value> value;
    };

    std::shared_ptr<Entry> entry_for(const Key& key) {
        const std::lock_guard lock(mutex_);
        if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
        if (ages_.size() >= capacity_) entries_.erase(ages_.front()), ages_.pop_front();
        ages_.push_back(key);
        return entries_[key] = std::make_shared<Entry>();
    }

    std::size_t capacity_;
    std::mutex mutex_;
    std::map<Key, std::shared_ptr<Entry>> entries_;
    std::deque<Key> ages_;
};

}  // namespace kiln
