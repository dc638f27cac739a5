// openvdb_peer MESH RESOLUTION OUT.vdb: reads with Assimp, calls meshToLevelSet with a band of 3 and writes.

#include <cstdio>
#include <string>
#include <vector>

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/MeshToVolume.h>
#include <assimp/Importer.hpp>

int main(int argc, char** argv) try {
    if (argc != 4) throw std::invalid_argument("usage: MESH RESOLUTION OUT.vdb");
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec3I> triangles;
    openvdb::BBoxd box;
    {
        Assimp::Importer importer;
        const aiScene* scene = importer.ReadFile(argv[1], aiProcess_Triangulate | aiProcess_PreTransformVertices);
        if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
        for (const aiMesh* mesh : std::vector(scene->mMeshes, scene->mMeshes + scene->mNumMeshes)) {
            const auto first = static_cast<unsigned>(points.size());
            for (unsigned i = 0; i < mesh->mNumVertices; ++i)
                box.expand(points.emplace_back(mesh->mVertices[i].x, mesh->mVertices[i].y, mesh->mVertices[i].z));
            for (unsigned i = 0; i < mesh->mNumFaces; ++i)
                if (const aiFace& face = mesh->mFaces[i]; face.mNumIndices == 3)
                    triangles.emplace_back(first + face.mIndices[0], first + face.mIndices[1],
                                           first + face.mIndices[2]);
        }
    }
    openvdb::initialize();
    const auto transform =
        openvdb::math::Transform::createLinearTransform(box.extents()[box.maxExtent()] / std::stoi(argv[2]));
    openvdb::io::File(argv[3]).write(
        {openvdb::tools::meshToLevelSet<openvdb::FloatGrid>(*transform, points, triangles, 3)});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
