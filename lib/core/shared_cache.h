#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace kiln {

/// Keeps the last `capacity` values that were made. Threads that ask for one key at once make it once.
template <class Key, class Value>
class SharedCache {
public:
    explicit SharedCache(std::size_t capacity) : capacity_(capacity) {}

    /// `make(key)` returns a shared pointer to the value. Rather than wait for a thread that is making it, this makes
    /// the values that will be asked for next: those of `after(key)` and so on, until that is empty.
    template <class Make, class After>
    std::shared_ptr<const Value> get(const Key& key, Make&& make, After&& after) {
        const std::shared_ptr<Entry> entry = entry_for(key);
        std::unique_lock lock(entry->making, std::try_to_lock);
        std::optional<Key> next = key;
        for (std::size_t ahead = 0; !lock && ahead < capacity_ / 4 && (next = after(*next)); ++ahead) {
            const std::shared_ptr<Entry> other = entry_for(*next);
            if (const std::unique_lock idle(other->making, std::try_to_lock); idle && !other->value)
                other->value = make(*next);
            static_cast<void>(lock.try_lock());
        }
        if (!lock) lock.lock();
        if (!entry->value) entry->value = make(key);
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
