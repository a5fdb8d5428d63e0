find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_test(app ${sources})
target_compile_definitions(app_test PRIVATE LIMN_PROGRAM="$<TARGET_FILE:limn_cli>"
                                            LIMN_CPP_EXAMPLES="$<TARGET_FILE_DIR:triangle>")
target_link_libraries(app_test PRIVATE nlohmann_json::nlohmann_json PkgConfig::imgui PkgConfig::httplib ZLIB::ZLIB)
set_source_files_properties(export_test.cpp PROPERTIES COMPILE_DEFINITIONS LIMN_CMAKE="${CMAKE_COMMAND}")
add_dependencies(app_test limn_cli cpp_examples)
# It loads the module itself, to try cameras that the command line cannot name.
add_custom_command(TARGET app_test POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:limn_av>
                                                      $<TARGET_FILE_DIR:app_test>/$<TARGET_FILE_NAME:limn_av>)
