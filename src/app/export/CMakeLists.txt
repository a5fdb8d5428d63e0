pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

# Only `limn serve` loads this module: see http/server.hpp.
add_library(limn_http MODULE http/server.cpp)
limn_compile_options(limn_http)
target_link_libraries(limn_http PRIVATE limn_base PkgConfig::httplib)
target_link_options(limn_http PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(limn_http PROPERTIES PREFIX "" OUTPUT_NAME limn-http CXX_VISIBILITY_PRESET hidden
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(limn_cli limn_http)
