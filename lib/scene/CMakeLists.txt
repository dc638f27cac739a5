kiln_library(scene
    assets.cpp box_tree.cpp combine_kernels.cpp json_value.cpp modifiers.cpp node.cpp outlines.cpp placement.cpp
    primitive_reader.cpp primitives.cpp scene.cpp scene_file.cpp shape_kernels.cpp shape_reader.cpp shape_source.cpp
    stage_reader.cpp surface_points.cpp union.cpp volume_shape.cpp)
target_link_libraries(kiln_scene PUBLIC sdfkiln::field sdfkiln::png
                                 PRIVATE sdfkiln::bake sdfkiln::formats sdfkiln::mesh nlohmann_json::nlohmann_json)
