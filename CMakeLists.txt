cmake_minimum_required(VERSION 3.25)
project(sdfkiln VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Bakes game levels and meshes into signed distance fields")

option(SDFKILN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SDFKILN_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the installed layout, so one relative search path finds the modules in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sdfkiln)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib/sdfkiln")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/sdfkiln")

# No implicit fused multiply-adds: every instruction set must round alike.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno>")
add_link_options(LINKER:--as-needed)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SDFKILN_WERROR})

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED CONFIG)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

add_subdirectory(lib)
add_subdirectory(tools)
if(SDFKILN_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
