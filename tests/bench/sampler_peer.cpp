// sampler_peer LEVEL_SET.vdb COUNT POINTS.npy: writes random points within two voxels of the surface, then prints the
// seconds that OpenVDB's BoxSampler takes for their distances, in memory and on all cores.

#include <chrono>
#include <cstdio>
#include <random>

#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <tbb/parallel_for.h>

#include "core/files.h"
#include "formats/npy_header.h"

int main(int argc, char** argv) {  // NOLINT(*-exception-escape)
    if (argc != 4) return 2;
    openvdb::initialize();
    openvdb::io::File file(argv[1]);
    file.open(false);
    const auto grid = openvdb::gridPtrCast<openvdb::FloatGrid>(file.getGrids()->front());

    std::vector<openvdb::Coord> near;
    for (auto voxel = grid->cbeginValueOn(); voxel; ++voxel)
        if (std::abs(*voxel) < 1.5 * grid->voxelSize().x()) near.push_back(voxel.getCoord());
    std::mt19937 random(1);
    std::uniform_real_distribution<double> within(-0.5, 0.5);
    std::vector<openvdb::Vec3f> points(std::stoul(argv[2]));
    for (openvdb::Vec3f& point : points) {
        const openvdb::Vec3d offset{within(random), within(random), within(random)};
        point = grid->indexToWorld(near[random() % near.size()].asVec3d() + offset);
    }
    kiln::OutputFile out(argv[3]);
    out.append(kiln::bytes_of(kiln::npy_header("<f4", std::array<std::size_t, 2>{points.size(), 3})));
    out.append(std::as_bytes(std::span(points)));
    out.close();

    std::vector<float> distances(points.size());
    double least = 1e9;
    for (int run = 0; run < 3; ++run) {
        const auto start = std::chrono::steady_clock::now();
        tbb::parallel_for(tbb::blocked_range<std::size_t>(0, points.size(), 4096), [&](const auto& range) {
            const auto accessor = grid->getConstUnsafeAccessor();
            for (std::size_t i = range.begin(); i < range.end(); ++i)
                distances[i] = openvdb::tools::BoxSampler::sample(accessor, grid->worldToIndex(points[i]));
        });
        least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::printf("%.3f\n", least);
}
