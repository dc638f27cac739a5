kiln_test(query query_test.cpp)
