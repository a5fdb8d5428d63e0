find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_test(sketch ${sources})
target_link_libraries(sketch_test PRIVATE limn_watch nlohmann_json::nlohmann_json ZLIB::ZLIB)
limn_test_on_other_gpus(sketch -*Thousand*:*CutAnywhere*:Resets.*:Saves.*)
