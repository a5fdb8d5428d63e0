file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_layer(sketch ${sources})
limn_hot(scenes.cpp)

find_file(LIMN_FONT DejaVuSans.ttf REQUIRED DOC "The TrueType font of paint and of widgets" NO_CMAKE_FIND_ROOT_PATH
          PATHS /usr /usr/local
          PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/dejavu share/fonts/TTF)

# A page fetches the font, if its program paints text.
if(EMSCRIPTEN)
  limn_compile_apart(-DSTB_TRUETYPE_IMPLEMENTATION font.cpp)
  return()
endif()

add_custom_command(
  OUTPUT font_file.cpp
  COMMAND ${CMAKE_COMMAND} -DFONT=${LIMN_FONT} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/font_file.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_font.cmake
  DEPENDS ${LIMN_FONT} embed_font.cmake
  COMMENT "Embedding the font")
target_sources(limn_sketch PRIVATE font_file.cpp)
pkg_check_modules(truetype REQUIRED IMPORTED_TARGET stb)
target_link_libraries(limn_sketch PRIVATE PkgConfig::truetype)
