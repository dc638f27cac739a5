kiln_test(core core_test.cpp)
target_link_libraries(test_core PRIVATE sdfkiln::parallel)
