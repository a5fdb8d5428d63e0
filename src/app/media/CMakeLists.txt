pkg_check_modules(libav REQUIRED IMPORTED_TARGET libavcodec libavdevice libavfilter libavformat libavutil libswresample
                  libswscale imagequant)

# All use of libav is in this module, which `limn` loads when it first needs it: see av.hpp.
file(GLOB sources CONFIGURE_DEPENDS av/*.cpp)
add_library(limn_av MODULE ${sources})
limn_compile_options(limn_av)
target_compile_definitions(limn_av PRIVATE __STDC_CONSTANT_MACROS)
target_link_libraries(limn_av PRIVATE limn_base PkgConfig::libav)
target_link_options(limn_av PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(limn_av PROPERTIES PREFIX "" OUTPUT_NAME limn-av CXX_VISIBILITY_PRESET hidden
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(limn_cli limn_av)
