find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)

kiln_test(mesh gltf_test.cpp readers_test.cpp)
target_link_libraries(test_mesh PRIVATE draco::draco meshoptimizer::meshoptimizer)
