#pragma once

#include <array>
#include <utility>

#include "core/grid.h"
#include "formats/names.h"

namespace kiln {

enum class Engine { kNone, kUnity, kUnreal, kGodot };
constexpr auto spellings(Engine) { return std::array{"none", "unity", "unreal", "godot"}; }

/// How an engine's importer places a model that is right-handed, Y up and in metres, as our world is.
struct EngineAxes {
    bool mirror_x = false;
    bool swap_yz = false;
    double units = 1;  ///< Engine units in a world unit.

    explicit EngineAxes(Engine engine = Engine::kNone)
        : mirror_x(engine == Engine::kUnity),
          swap_yz(engine == Engine::kUnreal),
          units(engine == Engine::kUnreal ? 100 : 1) {}

    bool is_world() const { return !mirror_x && !swap_yz && units == 1; }

    /// Turns a direction or a lattice position, either way: the mapping is its own inverse.
    template <class Vector>
    Vector turned(Vector v) const {
        if (mirror_x) v.x = 0 - v.x;  // Zero stays +0.
        if (swap_yz) std::swap(v.y, v.z);
        return v;
    }
    IndexBox turned(const IndexBox& box) const {
        const Index3 first = turned(box.begin);
        const Index3 last = turned(box.end - std::int64_t{1});
        return {glm::min(first, last), glm::max(first, last) + std::int64_t{1}};
    }

    /// Positions and velocities. Lengths are multiplied or divided by `units`.
    Vec3 to_engine(const Vec3& world) const { return turned(world) * units; }
    Vec3 to_world(const Vec3& engine) const { return turned(engine) / units; }

    Grid to_engine(Grid grid) const {
        grid.voxel_size *= units;
        grid.samples = turned(grid.samples);
        return grid;
    }
};

}  // namespace kiln
