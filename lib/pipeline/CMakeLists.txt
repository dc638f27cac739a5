kiln_library(pipeline
    bake_input.cpp bake_job.cpp cost.cpp folder_writer.cpp level_set_job.cpp plan.cpp reuse.cpp scene_input.cpp
    shards.cpp single_writer.cpp split_coarse.cpp summary.cpp texture_bake.cpp texture_job.cpp)
target_link_libraries(kiln_pipeline PUBLIC sdfkiln::bake sdfkiln::formats sdfkiln::mesh
                                    PRIVATE sdfkiln::scene nlohmann_json::nlohmann_json TBB::tbb)
