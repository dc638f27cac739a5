kiln_library(inspect against.cpp diff.cpp health.cpp inspection.cpp lattice.cpp mesh_probe.cpp report.cpp statistics.cpp
                     subject.cpp surface.cpp verify.cpp picture/canvas.cpp picture/panel.cpp picture/slices.cpp)
target_link_libraries(kiln_inspect PUBLIC sdfkiln::bake sdfkiln::formats sdfkiln::mesh sdfkiln::scene PRIVATE nlohmann_json::nlohmann_json)
# Loops over samples, which -O2 does not vectorize.
set_source_files_properties(statistics.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
set_source_files_properties(report.cpp PROPERTIES COMPILE_OPTIONS -O1)

kiln_module(surface surface_module.cpp)
target_include_directories(kiln_surface SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
target_link_libraries(kiln_surface PRIVATE ${OPENVDB_LIBRARY} TBB::tbb)
target_compile_options(kiln_surface PRIVATE -O1)
add_dependencies(kiln_inspect kiln_surface)
# TBB's hash map, which OpenVDB's headers use, casts its marker values to nodes.
target_compile_options(kiln_surface PRIVATE -fno-sanitize=alignment,vptr)
