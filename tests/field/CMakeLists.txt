kiln_test(field field_test.cpp)

# scripts/check-install builds the example as a game would. This target only shows it to the linter.
add_executable(example_game EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/game/drop.cpp)
target_link_libraries(example_game PRIVATE sdfkiln::field)
