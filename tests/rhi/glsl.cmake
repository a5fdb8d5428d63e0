find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

# Compiles each GLSL file that follows, such as paint.frag, to a header paint_frag.h that defines the array paint_frag.
function(limn_embed_glsl target)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    add_custom_command(OUTPUT ${name}.h DEPENDS ${source}
                       COMMAND ${GLSLANG_VALIDATOR} --quiet -V --vn ${name} -o ${name}.h ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.h)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
