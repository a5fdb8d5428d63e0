find_package(tsl-robin-map REQUIRED)

file(GLOB_RECURSE standard_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/std/*.limn)
add_custom_command(
  OUTPUT standard_library.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/std -DBARE=${EMSCRIPTEN}
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/standard_library.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_standard_library.cmake
  DEPENDS ${standard_files} embed_standard_library.cmake
  COMMENT "Embedding std/")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(EMSCRIPTEN)
  list(FILTER sources EXCLUDE REGEX "/compiler/(glsl/|toys/|back/js/|javascript)")
else()
  list(FILTER sources EXCLUDE REGEX "/compiler/shipped/")
  find_package(glslang CONFIG REQUIRED)
  set(glslang glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
endif()
limn_layer(compiler ${sources} standard_library.cpp)
target_link_libraries(limn_compiler PUBLIC tsl::robin_map PRIVATE ${glslang})
