pkg_check_modules(truetype REQUIRED IMPORTED_TARGET stb)
find_file(LIMN_FONT DejaVuSans.ttf REQUIRED DOC "The TrueType font of paint and of widgets"
          PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/dejavu share/fonts/TTF)
add_custom_command(
  OUTPUT font_file.cpp
  COMMAND ${CMAKE_COMMAND} -DFONT=${LIMN_FONT} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/font_file.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_font.cmake
  DEPENDS ${LIMN_FONT} embed_font.cmake
  COMMENT "Embedding the font")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_layer(sketch ${sources} font_file.cpp)
target_link_libraries(limn_sketch PRIVATE PkgConfig::truetype)
