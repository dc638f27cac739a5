// drop BAKE X Y Z: says how far the point is from the level, and where a ball dropped from it lands.

#include <cstdio>
#include <exception>
#include <string>

#include "field/volume_field.h"

int main(int argc, char** argv) try {
    if (argc != 5) return 2;
    const auto level = kiln::open_volume_field(argv[1], {.memory = 64 << 20});
    const kiln::Vec3 start(std::stod(argv[2]), std::stod(argv[3]), std::stod(argv[4]));

    const kiln::Sample here = level->sample_at(start);
    std::printf("distance %.2f%s\n", here.distance, here.estimate ? " (an estimate)" : "");

    const kiln::Ray fall{.origin = start, .direction = {0, -1, 0}, .radius = 0.25};
    if (const kiln::Hit hit = level->cast_one(fall); hit.found()) {
        const kiln::Vec3 normal = level->normal_at(start + hit.t * fall.direction);
        std::printf("lands after %.2f on a slope of %.0f degrees\n", hit.t,
                    std::acos(std::min(normal.y, 1.0)) * 57.296);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 3;
}
