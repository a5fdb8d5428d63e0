find_package(glslang CONFIG REQUIRED)
pkg_check_modules(spirv_tools REQUIRED IMPORTED_TARGET SPIRV-Tools)

limn_bench(compile compile_bench.cpp)
target_link_libraries(compile_bench PRIVATE limn_compiler glslang::glslang glslang::SPIRV
                                            glslang::glslang-default-resource-limits PkgConfig::spirv_tools)

# naga comes with wgpu-native, which Debian does not package: give its prefix in CMAKE_PREFIX_PATH.
find_library(WGPU_LIBRARY wgpu_native)
find_path(WGPU_HEADERS webgpu.h)
if(WGPU_LIBRARY AND WGPU_HEADERS)
  target_compile_definitions(compile_bench PRIVATE LIMN_WITH_WGPU)
  target_include_directories(compile_bench SYSTEM PRIVATE ${WGPU_HEADERS})
  target_link_libraries(compile_bench PRIVATE ${WGPU_LIBRARY})
endif()
