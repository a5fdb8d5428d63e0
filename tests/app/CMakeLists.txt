find_package(nlohmann_json REQUIRED)

limn_test(app backends_test.cpp build_test.cpp command_test.cpp cpp_examples_test.cpp examples_test.cpp
          mistakes_test.cpp process.cpp repl_test.cpp window_test.cpp)
target_compile_definitions(app_test PRIVATE LIMN_PROGRAM="$<TARGET_FILE:limn_cli>"
                                            LIMN_CPP_EXAMPLES="$<TARGET_FILE_DIR:triangle>")
target_link_libraries(app_test PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(app_test limn_cli mandelbrot surface triangle)
