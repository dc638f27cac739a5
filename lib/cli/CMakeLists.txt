kiln_library(cli level_options.cpp tool.cpp progress_bar.cpp)
target_link_libraries(kiln_cli PUBLIC sdfkiln::core CLI11::CLI11 spdlog::spdlog PRIVATE TBB::tbb)
target_compile_definitions(kiln_cli PRIVATE SDFKILN_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to optimize and takes no measurable time to run.
target_compile_options(kiln_cli PUBLIC -O1)

kiln_library(query_commands query_commands.cpp query_output.cpp)
target_link_libraries(kiln_query_commands PUBLIC sdfkiln::cli sdfkiln::query sdfkiln::mesh PRIVATE sdfkiln::parallel sdfkiln::scene)
