kiln_library(bake mesh_sampler.cpp mesh_source.cpp prepared_mesh.cpp
    distance/distance_field.cpp distance/framing.cpp distance/kernel.cpp
    sign/beam.cpp sign/interior.cpp sign/openings.cpp sign/roles.cpp sign/shell.cpp sign/sign_field.cpp sign/thicken.cpp
    surface/burial.cpp surface/cells.cpp surface/face_cutter.cpp surface/pieces.cpp surface/polygon.cpp
    surface/thin_walls.cpp)
target_link_libraries(kiln_bake PUBLIC sdfkiln::topology)
# The kernels' loops are long chains of dependent operations; interleaving two triangles hides their latency.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set_source_files_properties(distance/kernel.cpp sign/thicken.cpp PROPERTIES COMPILE_OPTIONS
                                "-fschedule-insns;-fsched-pressure")
endif()

include(CheckLanguage)
if(SDFKILN_CUDA)
    # nvcc 13 refuses GCC 16. Only the kernel's launcher goes through this older compiler.
    find_program(older_gcc NAMES g++-15 g++-14 g++-13 g++-12)
    if(older_gcc AND NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
        set(CMAKE_CUDA_HOST_COMPILER ${older_gcc})
    endif()
    check_language(CUDA)
endif()
if(SDFKILN_CUDA AND CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    add_library(kiln_cuda_kernel OBJECT cuda/kernel.cu)
    set_target_properties(kiln_cuda_kernel PROPERTIES CUDA_STANDARD 20)
    target_include_directories(kiln_cuda_kernel PRIVATE ..)
    target_link_libraries(kiln_cuda_kernel PUBLIC CUDA::cudart_static)
    # Without implicit fused multiply-adds the GPU rounds exactly as the CPU does.
    target_compile_options(kiln_cuda_kernel PRIVATE --fmad=false --expt-relaxed-constexpr)
    kiln_module(cuda cuda/cuda_engine.cpp)
    target_link_libraries(kiln_cuda PRIVATE kiln_cuda_kernel)
    target_compile_definitions(kiln_bake PRIVATE SDFKILN_CUDA)
    add_dependencies(kiln_bake kiln_cuda)
endif()
