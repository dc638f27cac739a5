kiln_test(inspect mesh_probe_test.cpp)
