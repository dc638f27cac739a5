#include <array>
#include <cstddef>
#include <cstdint>

#include "core/error.h"
#include "scene/scene_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    // The readers of other files have harnesses of their own.
    if (text.contains("file")) return -1;
    try {
        const auto scene = kiln::SceneFile("scene.json", text).at(0.5);
        const std::array<kiln::Vec3, 3> points{{{0, 0, 0}, {0.3, -1, 2}, {1e6, 1e6, -1e6}}};
        std::array<kiln::Vec3f, 3> normals;
        std::array<kiln::Material, 3> materials;
        scene->normals(points, normals);
        scene->materials(points, materials);
    } catch (const kiln::InputError&) {
        return 0;
    }
    return 0;
}
