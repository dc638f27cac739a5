kiln_library(bake cpu_source.cpp mesh_source.cpp prepared_mesh.cpp
    distance/distance_field.cpp distance/framed_triangle.cpp distance/kernel.cpp
    sign/beam.cpp sign/interior.cpp sign/openings.cpp sign/roles.cpp sign/shell.cpp sign/sign_field.cpp sign/thicken.cpp
    surface/burial.cpp surface/cells.cpp surface/face_cutter.cpp surface/pieces.cpp surface/polygon.cpp
    surface/thin_walls.cpp)
target_link_libraries(kiln_bake PUBLIC sdfkiln::topology)
