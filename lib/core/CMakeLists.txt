kiln_library(core files.cpp hash.cpp module.cpp simd.cpp)
target_link_libraries(kiln_core PUBLIC glm::glm fmt::fmt PRIVATE PkgConfig::xxhash ${CMAKE_DL_LIBS})
target_include_directories(kiln_core SYSTEM PUBLIC $<BUILD_INTERFACE:${HIGHWAY_INCLUDE_DIR}>)

if(NOT SDFKILN_TOOLS)
    return()
endif()

# Apart from the rest, so that a game can sample a field without TBB.
kiln_library(parallel parallel.cpp)
target_link_libraries(kiln_parallel PUBLIC sdfkiln::core PRIVATE TBB::tbb)
