find_package(Threads REQUIRED)
kiln_library(field
    cell_crossing.cpp cursor.cpp field.cpp interpolation.cpp page_cache.cpp read_ahead.cpp stencils.cpp
    volume.cpp volume_distance.cpp volume_field.cpp volume_normals.cpp volume_rays.cpp)
target_link_libraries(kiln_field PUBLIC sdfkiln::formats PRIVATE Threads::Threads)
# Its plain loops over lanes become vectors only where a comparison may not trap.
set_source_files_properties(stencils.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
