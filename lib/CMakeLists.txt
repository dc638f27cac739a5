# kiln_library(NAME SOURCE...) makes the static library sdfkiln::NAME.
function(kiln_library name)
    add_library(kiln_${name} STATIC ${ARGN})
    add_library(sdfkiln::${name} ALIAS kiln_${name})
    set_target_properties(kiln_${name} PROPERTIES EXPORT_NAME ${name})
    target_compile_features(kiln_${name} PUBLIC cxx_std_23)
    target_include_directories(kiln_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>
                                                   $<INSTALL_INTERFACE:include/sdfkiln>)
endfunction()

# kiln_module(NAME SOURCE...) makes libkiln_NAME.so, which core/module.h loads on first use.
function(kiln_module name)
    add_library(kiln_${name} MODULE ${ARGN})
    target_link_libraries(kiln_${name} PRIVATE sdfkiln::core)
    set_property(GLOBAL APPEND PROPERTY SDFKILN_MODULES kiln_${name})
    target_link_options(kiln_${name} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/core/module.map)
endfunction()

# A folder depends only on folders before it.
set(folders core mesh bake formats field scene pipeline query render inspect cli)
if(NOT SDFKILN_TOOLS)
    set(folders core formats field)
endif()
foreach(folder ${folders})
    add_subdirectory(${folder})
endforeach()
