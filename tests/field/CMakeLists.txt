kiln_test(field field_test.cpp)
