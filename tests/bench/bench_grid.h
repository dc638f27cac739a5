#pragma once

#include <chrono>
#include <functional>
#include <string>

#include <fmt/core.h>

#include "core/grid.h"
#include "mesh/level.h"

namespace kiln::bench {

template <class Work>
double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The main function of a program that takes MESH RESOLUTION. The grid has sdf-bake's default padding.
inline int run(int argc, char** argv, const std::function<bool(const Mesh&, const Grid&)>& body) try {
    if (argc != 3) throw std::invalid_argument("usage: MESH RESOLUTION");
    const Path file = argv[1];
    const Mesh mesh = read_level({&file, 1}).mesh;
    const Box box = mesh.bounds();
    const double voxel = max_component(box.size()) / std::stoi(argv[2]);
    return body(mesh, {voxel, {Index3(glm::floor(box.min / voxel - 4.0)), Index3(glm::ceil(box.max / voxel + 5.0))}})
               ? 0
               : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}

}  // namespace kiln::bench
