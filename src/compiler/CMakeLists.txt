find_package(tsl-robin-map REQUIRED)
find_package(glslang CONFIG REQUIRED)

file(GLOB_RECURSE standard_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/std/*.limn)
add_custom_command(
  OUTPUT standard_library.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/std -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/standard_library.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_standard_library.cmake
  DEPENDS ${standard_files} embed_standard_library.cmake
  COMMENT "Embedding std/")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/compiler/shipped/")
limn_layer(compiler ${sources} standard_library.cpp)
target_link_libraries(limn_compiler PUBLIC tsl::robin_map
                      PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
