find_package(Catch2 REQUIRED)
find_program(SDFKILN_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with pytest, NumPy and jsonschema")

# Tests spend their time in the library; optimizing them further only slows the build.
add_compile_options(-O1)

add_library(kiln_test_support STATIC support/main.cpp)
target_link_libraries(kiln_test_support PUBLIC Catch2::Catch2 sdfkiln::core)
target_include_directories(kiln_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# kiln_test(NAME SOURCE...) makes the Catch2 program test_NAME for sdfkiln::NAME.
function(kiln_test name)
    add_executable(test_${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE kiln_test_support sdfkiln::${name})
    # Beside bin/, so that the modules are found in the same way.
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

foreach(folder core mesh bake formats field scene query render inspect bench fuzz)
    add_subdirectory(${folder})
endforeach()

file(GLOB end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script ${end_to_end_tests})
    cmake_path(GET script STEM stem)
    string(REPLACE test_ e2e_ name ${stem})
    add_test(NAME ${name} COMMAND ${SDFKILN_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT SDFKILN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
