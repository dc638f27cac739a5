pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_path(IMATH_INCLUDE_DIR Imath/half.h REQUIRED)

kiln_library(formats
    bake_files.cpp bake_place.cpp checksum.cpp chunk_decoder.cpp chunk_encoder.cpp chunk_index.cpp encoding.cpp
    engine_source.cpp gradient.cpp layout.cpp level_set.cpp manifest.cpp npy_header.cpp quantizer.cpp sample_boxes.cpp
    texture_frame.cpp transaction.cpp vdb_leaf.cpp vdb_writer.cpp volume_reader.cpp volume_source.cpp)
target_link_libraries(kiln_formats PUBLIC sdfkiln::core
                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd)
target_include_directories(kiln_formats SYSTEM PRIVATE ${IMATH_INCLUDE_DIR})
set_source_files_properties(layout.cpp PROPERTIES COMPILE_DEFINITIONS SDFKILN_VERSION="${PROJECT_VERSION}")
# Loops over samples, which -O2 does not vectorize.
set_source_files_properties(gradient.cpp quantizer.cpp sample_boxes.cpp texture_frame.cpp vdb_leaf.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

if(NOT SDFKILN_TOOLS)
    return()
endif()

# OpenVDB's own FindOpenVDB.cmake is off the search path, and takes over the look-up of TBB.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h REQUIRED)
find_library(OPENVDB_LIBRARY openvdb REQUIRED)
kiln_module(vdb vdb_module.cpp)
target_include_directories(kiln_vdb SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
target_link_libraries(kiln_vdb PRIVATE ${OPENVDB_LIBRARY} TBB::tbb)
target_compile_options(kiln_vdb PRIVATE -O1)
add_dependencies(kiln_formats kiln_vdb)

# Apart from the volume formats, so that sampling needs no picture library.
find_package(PNG REQUIRED)
kiln_library(png png.cpp)
target_link_libraries(kiln_png PUBLIC sdfkiln::core PRIVATE PNG::PNG sdfkiln::parallel)
target_compile_options(kiln_png PRIVATE -O3)
