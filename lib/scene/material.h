#pragma once

#include "core/geometry.h"

namespace kiln {

/// Linear red, green and blue.
using Color = Vec3f;

/// How a surface looks. Every member is linear, so that blends are weighted sums.
struct Material {
    Color color{0};
    float roughness = 0;
    float metallic = 0;
    float emission = 0;    ///< Light given off, as a multiple of `color`.
    float painted = 0;     ///< The share that has been given a material; the rest takes the enclosing shape's.
    float voxel_size = 0;  ///< Of the volume that the surface comes from; 0 where it is computed exactly.

    void add(const Material& other, float weight) {
        color += weight * other.color;
        roughness += weight * other.roughness;
        metallic += weight * other.metallic;
        emission += weight * other.emission;
        painted += weight * other.painted;
        voxel_size += weight * other.voxel_size;
    }
};

inline constexpr Material kDefaultMaterial{.color{0.62F, 0.58F, 0.52F}, .roughness = 0.65F, .painted = 1};

}  // namespace kiln
