find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(window_libraries REQUIRED IMPORTED_TARGET sdl2 imgui)
pkg_check_modules(line_editor REQUIRED IMPORTED_TARGET libedit)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main[.]cpp$|/app/media/av/|/app/export/http/")
limn_layer(app ${sources})
target_compile_definitions(limn_app PRIVATE LIMN_VERSION="${PROJECT_VERSION}")
target_link_libraries(limn_app PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PNG::PNG OpenEXR::OpenEXR ZLIB::ZLIB
                                       PkgConfig::window_libraries PkgConfig::line_editor)

add_executable(limn_cli main.cpp)
limn_compile_options(limn_cli)
target_link_libraries(limn_cli PRIVATE limn_app)
target_link_options(limn_cli PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/allocations.map)
set_target_properties(limn_cli PROPERTIES OUTPUT_NAME limn RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(export)
add_subdirectory(media)

# The program looks for its modules beside itself, and for the browser's files from there.
install(TARGETS limn_cli limn_av limn_http DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/web/ DESTINATION share/limn/web OPTIONAL)
