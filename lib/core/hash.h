#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln {

/// XXH3, 64 bits. With seed 0 it is what `xxhsum -H3` prints.
std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// The hash of a value that has no padding.
template <class Value>
std::uint64_t hash_value(const Value& value, std::uint64_t seed = 0) {
    return hash_bytes(std::as_bytes(std::span(&value, 1)), seed);
}

}  // namespace kiln
