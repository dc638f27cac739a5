#pragma once

// What a scene says about how it is drawn.

#include <optional>
#include <string>
#include <vector>

#include "scene/material.h"

namespace kiln {

/// What is left unset is chosen to frame the surface.
struct CameraSettings {
    std::string name;
    std::optional<Vec3> eye;
    std::optional<Vec3> target;
    std::optional<Vec3> up;
    double fov = 35;  ///< Vertical, in degrees.
    bool orthographic = false;
    std::optional<double> height;  ///< Of an orthographic view; by default what `fov` shows at the target.
};

struct Light {
    bool is_sun = true;
    Vec3 where{0, 1, 0};    ///< A sun's unit direction, towards it, or a lamp's position.
    Color color{1};         ///< Times its intensity; a lamp's at a distance of 1.
    double softness = 0.1;  ///< A sun's radius over its distance, or a lamp's radius.
};

/// A band of colour that follows a 2D shape's edge. A width of 0 turns it off.
struct Stroke {
    double width = 0;  ///< World units.
    std::optional<Color> color;
};

struct FlatStyle {
    bool fill = true;
    double feather = 0;  ///< The width over which the fill fades, in world units.
    Stroke outline;
    Stroke glow;
    Stroke contours;  ///< The width is that of a band.
};

struct Stage {
    std::vector<CameraSettings> cameras;       ///< The first is the default.
    std::optional<std::vector<Light>> lights;  ///< Unset: a sun over the camera's shoulder.
    Color sky{0.52F, 0.60F, 0.74F};            ///< The light from all around.
    std::optional<Color> background;
    bool ground = false;
    bool bounce = false;
    FlatStyle style;
};

/// The linear colour of "#rrggbb", which is sRGB. Empty for any other text.
std::optional<Color> parse_color(std::string_view text);

}  // namespace kiln
