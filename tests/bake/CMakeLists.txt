kiln_test(bake distance_test.cpp level_test.cpp)
