// Samples a texture that sdf-bake wrote. The sampler needs linear filtering. For GLSL 3.30 and GLSL ES 3.00.

// The manifest's fields of the same names.
struct SdfVolume {
    vec3 box_center;
    vec3 box_size;
    float voxel_size;
    float value_multiplier;
    float value_offset;
};

// The signed distance at a position. Beyond the box it is never more than the distance to what the box holds.
float sdf_distance(highp sampler3D field, SdfVolume volume, vec3 position) {
    vec3 local = position - volume.box_center;
    vec3 reach = 0.5 * (volume.box_size - volume.voxel_size);
    vec3 nearest = clamp(local, -reach, reach);
    float texel = textureLod(field, nearest / volume.box_size + 0.5, 0.0).r;  // With --gradient, use .a.
    float stored = texel * volume.value_multiplier + volume.value_offset;
    float away = distance(local, nearest);
    return stored > 0.0 ? length(vec2(stored, away)) : stored + away;
}
