
# Apart from the volume formats, so that sampling needs no picture library.
find_package(PNG REQUIRED)
kiln_library(png png.cpp)
target_link_libraries(kiln_png PUBLIC sdfkiln::core PRIVATE PNG::PNG TBB::tbb)
target_compile_options(kiln_png PRIVATE -O3)
