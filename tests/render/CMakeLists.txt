kiln_test(render camera_test.cpp)
