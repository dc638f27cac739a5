// Samples a texture that sdf-bake wrote. The sampler needs linear filtering.

// The manifest's fields of the same names.
struct SdfVolume {
    float3 box_center;
    float3 box_size;
    float voxel_size;
    float value_multiplier;
    float value_offset;
};

// The signed distance at a position. Beyond the box it is never more than the distance to what the box holds.
float sdf_distance(Texture3D<float4> field, SamplerState linear_sampler, SdfVolume volume, float3 position) {
    float3 local = position - volume.box_center;
    float3 reach = 0.5 * (volume.box_size - volume.voxel_size);
    float3 nearest = clamp(local, -reach, reach);
    float texel = field.SampleLevel(linear_sampler, nearest / volume.box_size + 0.5, 0).r;  // With --gradient, use .a.
    float stored = texel * volume.value_multiplier + volume.value_offset;
    float away = distance(local, nearest);
    return stored > 0 ? length(float2(stored, away)) : stored + away;
}
