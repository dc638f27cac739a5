#include "query/engine_field.h"

#include <vector>

namespace kiln {
namespace {

class EngineField final : public Field {
public:
    EngineField(std::unique_ptr<Field> world, const EngineAxes& axes) : world_(std::move(world)), axes_(axes) {}

    Box domain() const override { return to_engine(world_->domain()); }
    Box surface_bounds() const override { return to_engine(world_->surface_bounds()); }
    double voxel_size() const override { return world_->voxel_size() * axes_.units; }
    bool exceeds_memory() const override { return world_->exceeds_memory(); }
    double distance_limit() const override { return world_->distance_limit() * axes_.units; }
    double exact_reach() const override { return world_->exact_reach() * axes_.units; }

    double assured_distance(const Sample& sample) const override {
        return world_->assured_distance(scaled(sample, 1 / axes_.units)) * axes_.units;
    }

    void sample(std::span<const Vec3> points, std::span<Sample> out) const override {
        world_->sample(to_world(points), out);
        for (Sample& sample : out) sample = scaled(sample, axes_.units);
    }

    void normals(std::span<const Vec3> points, std::span<Vec3f> out) const override {
        world_->normals(to_world(points), out);
        for (Vec3f& normal : out) normal = axes_.turned(normal);
    }

    void cast(std::span<const Ray> rays, std::span<Hit> out) const override {
        std::vector<Ray> turned;
        turned.reserve(rays.size());
        for (const Ray& ray : rays)
            turned.push_back({axes_.to_world(ray.origin), axes_.turned(ray.direction), ray.reach / axes_.units,
                              ray.radius / axes_.units});
        world_->cast(turned, out);
        for (Hit& hit : out) hit.t *= axes_.units;
    }

    void read_ahead(std::span<const Vec3> path) const override { world_->read_ahead(to_world(path)); }

private:
    static Sample scaled(const Sample& sample, double factor) {
        const auto by = static_cast<float>(factor);
        return {sample.distance * by, sample.lower * by, sample.upper * by, sample.estimate};
    }

    Box to_engine(const Box& box) const {
        Box turned;
        turned.add(axes_.to_engine(box.min));
        turned.add(axes_.to_engine(box.max));
        return turned;
    }

    std::vector<Vec3> to_world(std::span<const Vec3> points) const {
        std::vector<Vec3> turned(points.size());
        std::ranges::transform(points, turned.begin(), [&](const Vec3& point) { return axes_.to_world(point); });
        return turned;
    }

    std::unique_ptr<Field> world_;
    EngineAxes axes_;
};

}  // namespace

std::unique_ptr<Field> in_engine_space(std::unique_ptr<Field> field, const EngineAxes& axes) {
    return axes.is_world() ? std::move(field) : std::make_unique<EngineField>(std::move(field), axes);
}

}  // namespace kiln
