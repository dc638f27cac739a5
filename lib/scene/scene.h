#pragma once

#include <memory>
#include <span>

#include "core/sample_source.h"
#include "field/field.h"
#include "scene/node.h"
#include "scene/stage.h"

namespace kiln {

/// A scene at one moment. Its distances are exact for primitives and outside their unions, and elsewhere never
/// overstated. A 2D scene lies in x and y, and ignores z.
class Scene final : public Field {
public:
    /// Empty `bounds` are taken from the shape.
    Scene(scene::Shape shape, int dimensions, const Box& bounds = {}, Stage stage = {}, double texel_size = 0);

    int dimensions() const { return dimensions_; }
    const Stage& stage() const { return stage_; }
    /// Whether the surface bounds were given, and so need no margin.
    bool has_own_bounds() const { return has_own_bounds_; }
    /// A box that holds all that is solid. It may be infinite.
    Box reach() const { return shape_->extent().reach; }

    /// The width of a pixel where the scene is a picture; otherwise 0.
    double texel_size() const { return texel_size_; }

    Box domain() const override { return {Vec3(-kInfinity), Vec3(kInfinity)}; }
    Box surface_bounds() const override { return bounds_; }
    double voxel_size() const override { return shape_->extent().voxel_size; }
    void sample(std::span<const Vec3> points, std::span<Sample> out) const override;
    void normals(std::span<const Vec3> points, std::span<Vec3f> out) const override;

    /// The material of the surface nearest to each point.
    void materials(std::span<const Vec3> points, std::span<Material> out) const;

    /// The scene's samples on `grid`, for baking. Equal values of `hash` promise equal scenes.
    std::unique_ptr<SampleSource> source(const Grid& grid, bool is_signed, std::uint64_t hash) const;

private:
    /// Calls `take(first, count, distances)` for each batch.
    template <class Take>
    void evaluate(std::span<const Vec3> points, Material* materials, Take&& take) const;
    void differences(std::span<const Vec3> points, std::span<const double> steps, std::span<Vec3f> out) const;

    scene::Shape shape_;
    int dimensions_;
    bool has_own_bounds_;
    Box bounds_;
    Stage stage_;
    double texel_size_;
};

}  // namespace kiln
