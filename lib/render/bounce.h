#pragma once

#include "render/lighting.h"
#include "render/probes.h"

namespace kiln::render {

/// One bounce of indirect light, gathered for a whole picture beforehand. Neighbouring probes look in different
/// directions and are averaged over whole periods of that pattern, which leaves no noise on a smooth surface
/// (Keller and Heidrich, "Interleaved Sampling", 2001).
class BouncedLight {
public:
    BouncedLight(const Viewfinder& viewfinder, const Lighting& lighting, const Progress& progress);

    /// The light that arrives at a surface that the camera sees.
    Color at(const Surface& surface) const;

private:
    Probes probes_;
};

}  // namespace kiln::render
