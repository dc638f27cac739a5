#include <cstdint>
#include <cstdlib>

#include "core/error.h"
#include "mesh/readers/readers.h"

/// Every reader that runs in our own process must refuse the bytes or return faces that are in range.
// NOLINTNEXTLINE(*-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kiln;
    const auto read_nameless_3ds = [](std::string_view content, const std::string&) { return read_3ds(content); };
    for (const auto read : {read_obj, read_off, read_ply, read_stl, +read_nameless_3ds}) {
        try {
            for (const Mesh& mesh : read({reinterpret_cast<const char*>(data), size}, "fuzz").meshes)
                for (const Face& face : mesh.faces)
                    if (std::max({face[0], face[1], face[2]}) >= mesh.vertices.size()) std::abort();
        } catch (const InputError&) {
            continue;
        }
    }
    return 0;
}
