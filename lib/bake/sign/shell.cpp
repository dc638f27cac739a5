#include "bake/sign/shell.h"

#include "mesh/topology/caps.h"

namespace kiln {

Shell::Shell(Mesh faces, Parts parts, double slit_width)
    : mesh(std::move(faces)), real_faces(mesh.faces.size()), part_of(std::move(parts.part_of)) {
    const Buckets<HalfEdge> boundaries(parts.count, parts.boundary,
                                       [&](const HalfEdge& half) { return part_of[half.face]; });
    const auto added = parallel_collect<std::pair<AddedFace, bool>>(parts.count, 16, [&](std::size_t part, auto& out) {
        if (boundaries[part].empty()) return;
        cap_holes(mesh.vertices, boundaries[part], [&](std::span<const Face> hole) {
            double area = 0;
            Box box;
            for (const Face& cap : hole) area += area_of(mesh.corners(cap)), box.add(box_of(mesh.corners(cap)));
            const bool slit = area < slit_width * max_component(box.size());
            for (const Face& cap : hole) out.push_back({{cap, boundaries[part][0].face}, slit});
        });
    });
    std::vector<AddedFace> caps;
    for (const auto& [face, slit] : added) (slit ? parts.fillers : caps).push_back(face);

    first_cap.assign(parts.count + 1, 0);
    first_cap[0] = real_faces + parts.fillers.size();
    for (const AddedFace& cap : caps) ++first_cap[part_of[cap.beside] + 1];
    std::partial_sum(first_cap.begin(), first_cap.end(), first_cap.begin());
    mesh.faces.reserve(first_cap.back());
    part_of.reserve(first_cap.back());
    for (const auto* list : {&parts.fillers, &caps})
        for (const AddedFace& face : *list)
            mesh.faces.push_back(face.vertices), part_of.push_back(part_of[face.beside]);
    tree = Bvh(mesh);
    part_bits = node_bits(bit_of_part);
}

void Shell::append_caps(std::uint32_t part, std::vector<Corners>& caps) const {
    constexpr double kHairline = 1e-3;  // Voxels: its winding number is under 0.002 from a tenth of a voxel away.
    for (std::uint32_t face = first_cap[part]; face < first_cap[part + 1]; ++face) {
        const Corners cap = corners(face);
        if (2 * area_of(cap) > kHairline * max_component(box_of(cap).size())) caps.push_back(cap);
    }
}

}  // namespace kiln
