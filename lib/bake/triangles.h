#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "mesh/bvh.h"

namespace kiln {

/// Numbered triangles, wherever their corners are kept. Copies of a large level would double its memory.
struct Triangles {
    std::size_t count = 0;
    std::function<Corners(std::size_t)> corners;

    Bvh make_tree() const {
        return {count, [&](std::size_t i) { return box_of(corners(i)); }};
    }
};

inline Triangles triangles_of(std::vector<Corners> list) {
    const auto kept = std::make_shared<const std::vector<Corners>>(std::move(list));
    return {kept->size(), [kept](std::size_t i) { return (*kept)[i]; }};
}

}  // namespace kiln
