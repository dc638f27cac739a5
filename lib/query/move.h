#pragma once

#include <array>
#include <span>

#include "field/field.h"

namespace kiln {

enum class Response { kSlide, kBounce, kStop };
constexpr auto spellings(Response) { return std::array{"slide", "bounce", "stop"}; }

struct MoveOptions {
    Response response = Response::kSlide;
    Vec3 gravity{0};
    double time_step = 1.0 / 60;
    double restitution = 0.5;  ///< The share of its approach speed with which a sphere bounces back.
    double friction = 0;       ///< Coulomb's coefficient.
};

enum class Motion { kMoving, kResting, kStuck };
constexpr auto spellings(Motion) { return std::array{"moving", "resting", "stuck"}; }

/// A moving sphere.
struct Particle {
    Vec3 position{0};
    Vec3 velocity{0};
    double radius = 0;
    Motion motion = Motion::kMoving;  ///< Only a moving particle is advanced.
    int contacts = 0;                 ///< Steps in which it touched a surface.
    Vec3 contact{0};                  ///< Of the last one, as is `normal`.
    Vec3 normal{0};                   ///< Zero before the first.
    bool recovered = false;           ///< It started in a solid and was moved out.

    /// Its last few contacts at one place, which tell rest from slow progress.
    struct Watch {
        Vec3 from{0};
        double way = 0;
        int steps = 0;
    } watch{};
};

/// Moves particles that start in a solid to free space close by. Those that find none are stuck.
void recover(const Field& field, std::span<Particle> particles);

/// Advances free particles by one time step. Each move is swept, so none passes a wall at any speed.
void advance(const Field& field, std::span<Particle> particles, const MoveOptions& options);

}  // namespace kiln
