# kiln_tool(NAME LIBRARY...) makes sdf-NAME from sdf_NAME.cpp.
function(kiln_tool name)
    add_executable(sdf-${name} sdf_${name}.cpp)
    target_link_libraries(sdf-${name} PRIVATE sdfkiln::cli ${ARGN})
endfunction()

# Bake
kiln_tool(bake sdfkiln::pipeline)

# Query
kiln_tool(query sdfkiln::query_commands)

# Inspect
kiln_tool(inspect sdfkiln::inspect)

# Draw
kiln_tool(raymarch sdfkiln::render)
