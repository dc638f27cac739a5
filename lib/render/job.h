#pragma once

#include <optional>
#include <string>
#include <vector>

#include "field/volume_field.h"
#include "render/marks.h"
#include "render/picture.h"

namespace kiln::render {

enum class Cutaway { kAuto, kOn, kOff };
constexpr auto spellings(Cutaway) { return std::array{"auto", "on", "off"}; }

/// What to look at, and from where. What is set overrides the scene. In world units.
struct ViewOptions {
    std::string camera;  ///< The name of one of the scene's.
    std::optional<Vec3> eye;
    std::optional<Vec3> target;
    std::optional<Vec3> up;
    std::optional<Orbit> orbit;
    std::optional<double> fov;
    std::optional<bool> orthographic;
    std::optional<double> height;  ///< Of an orthographic or 2D view.
    std::optional<Clip> clip;
    Cutaway cutaway = Cutaway::kAuto;
};

/// What is set overrides the scene.
struct StageOptions {
    std::optional<bool> ground;
    std::optional<bool> bounce;
    std::optional<Color> background;
    std::optional<Vec3> sun;  ///< The unit direction to the only light.
    std::optional<bool> fill;
    std::optional<double> feather;
    std::optional<double> outline;
    std::optional<double> glow;
    std::optional<double> contours;
};

struct DepthRange {
    double near = 0;
    double far = 1;
};

struct Job {
    Path field;
    Path output;  ///< Frames are numbered in place of a run of '#', or else before the extension.
    VolumeOptions volume;
    PictureOptions picture;
    ViewOptions view;
    StageOptions stage;
    Marks marks;
    std::optional<DepthRange> depth_range;
    int frames = 0;  ///< 0 is one picture with no number.
    double time = 0;
    bool turntable = false;  ///< Implied for the frames of what does not move.
};

/// What was chosen for the first picture.
struct Summary {
    std::vector<Path> files;
    std::optional<CameraSettings> camera;  ///< Empty in 2D.
    std::optional<double> cutaway_height;
    std::optional<DepthRange> depth_range;
    std::vector<std::string> warnings;
};

/// Draws and writes every picture of a job.
Summary run(const Job& job, const Progress& progress = {});

/// The summary as one JSON object, with coordinates in `axes`.
std::string to_json(const Summary& summary, const EngineAxes& axes);

}  // namespace kiln::render
