#pragma once

#include <optional>
#include <vector>

#include "render/job.h"

namespace kiln::render {

/// The scene's stage, or the default one, with the options applied.
Stage staged(Stage stage, const StageOptions& options);

/// Chooses the camera and the cutaway once for all the frames of a job, so that the view does not jump.
class Director {
public:
    /// `turns` says that the camera will go all the way round.
    Director(const ViewOptions& options, double aspect, bool turns)
        : options_(options), aspect_(aspect), turns_(turns) {}

    /// Takes account of one moment of the field. The first decides the cutaway.
    void consider(const Field& field, const Stage& stage);

    /// With an eye and a target.
    CameraSettings camera(const Stage& stage) const;
    const std::optional<Clip>& clip() const { return clip_; }
    const std::optional<double>& cutaway_height() const { return cutaway_height_; }
    /// Around the surface at every moment that was considered.
    const Box& bounds() const { return bounds_; }

    /// Just below the lowest point, so that it does not show through a level's own floor.
    double ground_height() const { return lowest_ - 1e-4 * glm::length(bounds_.size()); }

private:
    CameraSettings asked_camera(const Stage& stage) const;
    Orbit default_orbit() const;

    ViewOptions options_;
    double aspect_;
    bool turns_;
    Box bounds_;
    double lowest_ = kInfinity;
    std::vector<Vec3> outline_;
    std::optional<Clip> clip_ = options_.clip;
    std::optional<double> cutaway_height_;
};

}  // namespace kiln::render
