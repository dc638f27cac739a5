kiln_test(scene shapes_test.cpp scene_file_test.cpp)
