# What `cmake --install` copies, and the packages that CPack makes of it.
# The folders are fixed, not GNUInstallDirs', because the programs find their modules at ../lib/sdfkiln.
include(CMakePackageConfigHelpers)

set(sources ${PROJECT_SOURCE_DIR})
set(generated ${PROJECT_BINARY_DIR}/packaging)
file(MAKE_DIRECTORY ${generated})

# The library that samples bakes.
install(TARGETS kiln_core kiln_formats kiln_field EXPORT sdfkiln ARCHIVE DESTINATION lib/sdfkiln)
install(EXPORT sdfkiln NAMESPACE sdfkiln:: FILE sdfkiln-targets.cmake DESTINATION lib/cmake/sdfkiln)
foreach(header core/bricks.h core/error.h core/files.h core/geometry.h core/grid.h formats/volume_reader.h
               field/field.h field/volume_field.h)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${sources}/lib/${header} DESTINATION include/sdfkiln/${folder})
endforeach()
write_basic_package_version_file(${generated}/sdfkiln-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/sdfkiln-config.cmake ${generated}/sdfkiln-config-version.cmake
        DESTINATION lib/cmake/sdfkiln)

install(DIRECTORY ${sources}/schemas DESTINATION share/sdfkiln)
install(DIRECTORY ${sources}/docs DESTINATION share/doc/sdfkiln USE_SOURCE_PERMISSIONS)
install(FILES ${sources}/README.md DESTINATION share/doc/sdfkiln)

if(SDFKILN_TOOLS)
    get_property(modules GLOBAL PROPERTY SDFKILN_MODULES)
    get_property(tools DIRECTORY ${sources}/tools PROPERTY BUILDSYSTEM_TARGETS)
    install(TARGETS ${modules} ${tools} RUNTIME DESTINATION bin LIBRARY DESTINATION lib/sdfkiln)
    foreach(tool ${tools})
        install(FILES ${CMAKE_CURRENT_LIST_DIR}/completion.bash DESTINATION share/bash-completion/completions
                RENAME ${tool})
    endforeach()

    # A compiler from outside the system has a newer C++ runtime than the machines that get the packages.
    foreach(name libstdc++.so.6 libgcc_s.so.1)
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE runtime
                        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
        file(REAL_PATH ${runtime} runtime)
        if(EXISTS ${runtime} AND NOT runtime MATCHES "^(/usr)?/lib")
            execute_process(COMMAND ${CMAKE_STRIP} -o ${generated}/${name} ${runtime} COMMAND_ERROR_IS_FATAL ANY)
            install(FILES ${generated}/${name} DESTINATION lib/sdfkiln)
        endif()
    endforeach()

    find_program(HELP2MAN help2man)
    if(HELP2MAN)
        list(TRANSFORM tools PREPEND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/)
        list(JOIN tools "\" \"" programs)
        install(CODE "execute_process(COMMAND \"${CMAKE_CURRENT_LIST_DIR}/man-pages\" \"${generated}/man1\"
                                      \"${programs}\" COMMAND_ERROR_IS_FATAL ANY)")
        install(DIRECTORY ${generated}/man1 DESTINATION share/man)
    else()
        message(WARNING "help2man was not found, so no man pages will be installed")
    endif()
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The sdfkiln maintainers" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "Command-line tools that bake, inspect, query and draw signed distance fields.")
set(CPACK_PACKAGE_FILE_NAME sdfkiln-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libglm-dev, libxxhash-dev, libzstd-dev, nlohmann-json3-dev, pkg-config")
include(CPack)
