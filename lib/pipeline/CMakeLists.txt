kiln_library(pipeline bake_input.cpp bake_job.cpp cost.cpp folder_writer.cpp plan.cpp reuse.cpp shards.cpp
                      scene_input.cpp single_writer.cpp summary.cpp texture_bake.cpp)
target_link_libraries(kiln_pipeline PUBLIC sdfkiln::bake sdfkiln::formats sdfkiln::mesh
                                    PRIVATE sdfkiln::scene nlohmann_json::nlohmann_json TBB::tbb)
