#pragma once

// Debian 12 has Catch2 2; newer systems have Catch2 3.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
namespace Catch::Matchers {
inline auto ContainsSubstring(const std::string& text) { return Contains(text); }  // NOLINT(*-identifier-naming)
}  // namespace Catch::Matchers
#endif

using Catch::Matchers::ContainsSubstring;
