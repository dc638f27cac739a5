kiln_test(bake distance_test.cpp level_test.cpp)
add_test(NAME bake_gpu COMMAND test_bake [gpu])
set_tests_properties(bake_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "could not find an NVIDIA card;built without CUDA")
