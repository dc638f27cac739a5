#include <openvdb/openvdb.h>
#include <openvdb/tools/VolumeToMesh.h>

#include "core/module.h"
#include "inspect/surface.h"

namespace kiln {
namespace {

constexpr float kFar = 3;

openvdb::Coord coord_of(const Index3& at) {
    return {static_cast<int>(at.x), static_cast<int>(at.y), static_cast<int>(at.z)};
}

}  // namespace

KILN_MODULE_EXPORT void kiln_mesh_surface(std::vector<SurfacePart> parts, Mesh& mesh) {
    openvdb::FloatGrid grid(kFar);
    for (SurfacePart& part : parts) {
        // Active, so that the mesher closes a solid that meets air without a surface between them.
        if (part.values.empty()) {
            grid.tree().sparseFill({coord_of(part.box.begin), coord_of(part.box.end).offsetBy(-1)}, -kFar, true);
            continue;
        }
        auto* leaf = grid.tree().touchLeaf(coord_of(part.box.begin));
        auto value = part.values.begin();
        for_each_index(part.box, [&](const Index3& at) { leaf->setValueOn(coord_of(at), *value++); });
        part = {};
    }

    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec4I> quads;
    openvdb::tools::volumeToMesh(grid, points, quads);
    grid.clear();
    mesh.vertices.reserve(points.size());
    for (const openvdb::Vec3s& point : points) mesh.vertices.emplace_back(point.x(), point.y(), point.z());
    mesh.faces.reserve(2 * quads.size());

    for (const openvdb::Vec4I& quad : quads)
        mesh.faces.insert(mesh.faces.end(), {{quad[0], quad[1], quad[2]}, {quad[0], quad[2], quad[3]}});
}

}  // namespace kiln
