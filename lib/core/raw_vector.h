#pragma once

#include <memory>
#include <vector>

namespace kiln {

template <class Item>
struct UnsetAllocator : std::allocator<Item> {
    UnsetAllocator() = default;
    template <class Other>
    explicit UnsetAllocator(const UnsetAllocator<Other>& /*other*/) {}

    static void construct(Item* place) { new (place) Item; }
};

/// A vector whose new items are not zeroed. Fresh pages are slow, and this leaves them to the threads that fill them.
template <class Item>
using RawVector = std::vector<Item, UnsetAllocator<Item>>;

}  // namespace kiln
