kiln_library(query
    answers.cpp collide.cpp collide_report.cpp engine_field.cpp json_records.cpp move.cpp npy_records.cpp records.cpp
    recover.cpp text_layout.cpp text_records.cpp text_writer.cpp tracks.cpp)
target_link_libraries(kiln_query PUBLIC sdfkiln::field PRIVATE sdfkiln::asset sdfkiln::parallel nlohmann_json::nlohmann_json)
target_include_directories(kiln_query SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
