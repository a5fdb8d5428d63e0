find_package(nlohmann_json REQUIRED)

limn_test(app backends_test.cpp build_test.cpp command_test.cpp examples_test.cpp mistakes_test.cpp process.cpp
          repl_test.cpp window_test.cpp)
target_compile_definitions(app_test PRIVATE LIMN_PROGRAM="$<TARGET_FILE:limn_cli>")
target_link_libraries(app_test PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(app_test limn_cli)
