kiln_library(field field.cpp)
target_link_libraries(kiln_field PUBLIC sdfkiln::core)
