find_package(assimp REQUIRED)
find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(TINYGLTF_INCLUDE_DIR tiny_gltf.h REQUIRED)

# What the readers share, here and in the modules.
kiln_library(asset asset.cpp polygons.cpp readers/text_scanner.cpp)
target_link_libraries(kiln_asset PUBLIC sdfkiln::core)
target_include_directories(kiln_asset SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})

kiln_module(assimp readers/assimp_module.cpp)
target_link_libraries(kiln_assimp PRIVATE sdfkiln::asset assimp::assimp)

kiln_module(gltf gltf/accessor.cpp gltf/document.cpp gltf/nodes.cpp gltf/primitives.cpp gltf/tinygltf.cpp)
target_compile_definitions(kiln_gltf PRIVATE TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE TINYGLTF_NO_INCLUDE_JSON)
set_source_files_properties(gltf/tinygltf.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_include_directories(kiln_gltf SYSTEM PRIVATE ${TINYGLTF_INCLUDE_DIR})
target_link_libraries(kiln_gltf PRIVATE sdfkiln::asset draco::draco meshoptimizer::meshoptimizer
                                        nlohmann_json::nlohmann_json sdfkiln::parallel)

kiln_library(mesh choose.cpp level.cpp readers/assimp_process.cpp readers/obj.cpp readers/off.cpp readers/ply.cpp
                  readers/readers.cpp readers/stl.cpp readers/three_ds.cpp)
target_link_libraries(kiln_mesh PUBLIC sdfkiln::asset)
add_dependencies(kiln_mesh kiln_assimp kiln_gltf)

kiln_library(topology bvh.cpp topology/caps.cpp topology/cracks.cpp topology/orient.cpp topology/parts.cpp
                      topology/weld.cpp)
target_link_libraries(kiln_topology PUBLIC sdfkiln::parallel)
