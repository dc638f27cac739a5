add_custom_target(bench)

# kiln_bench(NAME LIBRARY...) makes the program NAME from NAME.cpp. Only scripts/bench builds these.
function(kiln_bench name)
    add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(${name} PRIVATE ${ARGN})
    target_include_directories(${name} PRIVATE ..)
    # A peer gets the same optimization as we do.
    target_compile_options(${name} PRIVATE -O2)
    target_link_options(${name} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/core/module.map)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
    add_dependencies(bench ${name})
endfunction()

find_library(EMBREE_LIBRARY NAMES embree4 embree3)
if(EMBREE_LIBRARY)
    kiln_bench(embree_peer sdfkiln::mesh sdfkiln::parallel ${EMBREE_LIBRARY})
    kiln_bench(judge_signs sdfkiln::mesh sdfkiln::bake ${EMBREE_LIBRARY})
endif()
find_package(assimp REQUIRED)
kiln_bench(openvdb_peer assimp::assimp ${OPENVDB_LIBRARY} TBB::tbb)
kiln_bench(into_memory sdfkiln::mesh sdfkiln::bake)

# Queries
find_library(IMATH_LIBRARY Imath REQUIRED)
kiln_bench(sampler_peer sdfkiln::formats ${OPENVDB_LIBRARY} ${IMATH_LIBRARY} TBB::tbb)

# Pictures
kiln_bench(scene_shapes sdfkiln::scene)
