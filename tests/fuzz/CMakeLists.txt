# kiln_fuzzer(NAME LIBRARY...) makes fuzz_NAME from NAME_fuzz.cpp. Only scripts/fuzz builds these: they need Clang.
add_custom_target(fuzzers)
function(kiln_fuzzer name)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}_fuzz.cpp)
    target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
    target_include_directories(fuzz_${name} PRIVATE ..)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
endfunction()

# Meshes
kiln_fuzzer(mesh sdfkiln::mesh)

# Stored volumes
kiln_fuzzer(volume sdfkiln::formats)

# Point records
kiln_fuzzer(records sdfkiln::query)

# Scenes
kiln_fuzzer(scene sdfkiln::scene)
