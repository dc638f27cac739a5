#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/raw_vector.h"

namespace kiln {

/// Items grouped by a small whole number, in linear time. Each bucket keeps the order in which they came.
template <class Item>
class Buckets {
public:
    Buckets() = default;

    /// `produce(add)` calls `add(bucket, item)` for each item. It runs twice.
    template <class Produce>
    Buckets(std::size_t bucket_count, Produce&& produce) : starts_(bucket_count + 2) {
        produce([&](std::size_t bucket, const Item&) { ++starts_[bucket + 2]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        items_.resize(starts_.back());
        produce([&](std::size_t bucket, const Item& item) { items_[starts_[bucket + 1]++] = item; });
    }

    template <class Key>
    Buckets(std::size_t bucket_count, std::span<const Item> items, Key&& key)
        : Buckets(bucket_count, [&](auto&& add) {
              for (const Item& item : items) add(key(item), item);
          }) {}

    std::size_t size() const { return starts_.size() - 2; }
    std::span<const Item> all() const { return items_; }
    std::span<Item> operator[](std::size_t i) { return {items_.data() + starts_[i], starts_[i + 1] - starts_[i]}; }
    std::span<const Item> operator[](std::size_t i) const {
        return all().subspan(starts_[i], starts_[i + 1] - starts_[i]);
    }

private:
    std::vector<std::uint32_t> starts_{0, 0};
    RawVector<Item> items_;
};

}  // namespace kiln
