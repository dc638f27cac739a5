#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln {

/// What a writer did.
struct Tally {
    std::size_t baked = 0;
    std::size_t reused = 0;
    std::uint64_t bytes = 0;  ///< Of the whole bake, without its manifest.
};

}  // namespace kiln
