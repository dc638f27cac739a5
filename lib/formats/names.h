#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

// An enum gets its spellings, for options and JSON, from an overload of `spellings` that lists them in order.

template <class Enum>
std::vector<std::string> names_of() {
    const auto names = spellings(Enum{});
    return {names.begin(), names.end()};
}

template <class Enum>
std::string spelled(Enum value) {
    return spellings(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
std::optional<Enum> named(std::string_view name) {
    const auto names = spellings(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i)
        if (name == names[i]) return static_cast<Enum>(i);
    return {};
}

}  // namespace kiln
