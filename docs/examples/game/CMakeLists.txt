cmake_minimum_required(VERSION 4.4)
project(game LANGUAGES CXX)

# Give -DSDFKILN_GIT=URL to build sdfkiln along with the game. Otherwise an installed one is used.
if(SDFKILN_GIT)
    include(FetchContent)
    set(SDFKILN_TAG main CACHE STRING "The branch, tag or commit to fetch")
    FetchContent_Declare(sdfkiln GIT_REPOSITORY ${SDFKILN_GIT} GIT_TAG ${SDFKILN_TAG})
    FetchContent_MakeAvailable(sdfkiln)
else()
    find_package(sdfkiln 0.1 REQUIRED)
endif()

add_executable(drop drop.cpp)
target_link_libraries(drop PRIVATE sdfkiln::field)
