#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/files.h"

namespace kiln {

static_assert(std::endian::native == std::endian::little, "files hold values as they lie in memory");

/// Appends the bytes of each value.
template <class... Value>
void put(std::string& out, const Value&... value) {
    static_assert((std::is_trivially_copyable_v<Value> && ...));
    (out.append(reinterpret_cast<const char*>(&value), sizeof(Value)), ...);
}

inline void put_bytes(std::string& out, Bytes bytes) {
    out.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

template <class Value>
Bytes bytes_of_value(const Value& value) {
    return std::as_bytes(std::span(&value, 1));
}

/// `bytes` must be aligned for `Value`.
template <class Value>
std::span<const Value> values_in(Bytes bytes) {
    return {reinterpret_cast<const Value*>(bytes.data()), bytes.size() / sizeof(Value)};
}

/// The first `count` elements of a buffer that only ever grows, so that reusing it clears nothing.
template <class Value>
std::span<Value> room_in(std::vector<Value>& buffer, std::size_t count) {
    if (buffer.size() < count) {
        buffer.clear();
        buffer.resize(count);
    }
    return {buffer.data(), count};
}

}  // namespace kiln
