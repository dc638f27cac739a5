#include "field/volume_field.h"

#include "field/read_ahead.h"
#include "field/volume_distance.h"
#include "field/volume_normals.h"
#include "field/volume_rays.h"

namespace kiln {
namespace {

class VolumeField final : public Field {
public:
    VolumeField(std::unique_ptr<VolumeReader> reader, const VolumeOptions& options)
        : volume_(std::move(reader), options), read_ahead_(volume_) {}

    Box domain() const override { return volume_.bounds; }
    double voxel_size() const override { return volume_.voxel; }
    double exact_reach() const override { return std::max(0.0, volume_.clamp - std::numbers::sqrt3 * volume_.voxel); }
    bool exceeds_memory() const override {
        const Vec3 samples(volume_.info.grid.samples.size());
        return samples.x * samples.y * samples.z * sizeof(float) > static_cast<double>(volume_.cache.budget());
    }
    double assured_distance(const Sample& sample) const override {
        // The bounds of an estimate already allow for interpolation, unless its cell holds the surface.
        const double bow = std::numbers::sqrt3 / 2 * volume_.voxel;
        if (sample.estimate && sample.lower > 2 * bow) return sample.lower;
        // A squared distance bows below its chord by `bow` squared at most, which matters less further out.
        const double value = sample.lower - volume_.info.value_error - 1e-3 * volume_.voxel;
        return value > bow ? std::sqrt(value * value - bow * bow) : value - bow;
    }
    double distance_limit() const override {
        return volume_.banded() && !volume_.info.has_coarse ? volume_.info.band_limit : kInfinity;
    }

    Box surface_bounds() const override {
        const Box& bounds = volume_.bounds;
        if (!bounds.overlaps(volume_.geometry)) return bounds;
        return {bounds.closest(volume_.geometry.min), bounds.closest(volume_.geometry.max)};
    }

    void sample(std::span<const Vec3> points, std::span<Sample> out) const override {
        Cursor cursor(volume_);
        for (std::size_t i = 0; i < points.size(); ++i) {
            cursor.checkpoint();
            out[i] = sample_volume(cursor, points[i]);
        }
    }

    void normals(std::span<const Vec3> points, std::span<Vec3f> out) const override {
        sample_with_normals(points, {}, out);
    }

    void sample_with_normals(std::span<const Vec3> points, std::span<Sample> samples,
                             std::span<Vec3f> out) const override {
        Cursor cursor(volume_);
        volume_normals(cursor, points, out, samples);
    }

    void cast(std::span<const Ray> rays, std::span<Hit> out) const override {
        Cursor cursor(volume_);
        for (std::size_t i = 0; i < rays.size(); ++i) out[i] = cast_in_volume(cursor, rays[i]);
    }

    void read_ahead(std::span<const Vec3> path) const override { read_ahead_.follow(path); }

private:
    Volume volume_;
    mutable ReadAhead read_ahead_;
};

}  // namespace

std::unique_ptr<Field> make_volume_field(std::unique_ptr<VolumeReader> reader, const VolumeOptions& options) {
    return std::make_unique<VolumeField>(std::move(reader), options);
}

}  // namespace kiln
