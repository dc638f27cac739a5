kiln_test(core core_test.cpp)
