find_package(nlohmann_json REQUIRED)
find_package(tinyexr REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(image_encoders REQUIRED IMPORTED_TARGET stb libwebp)

limn_test(assets gltf_test.cpp image_test.cpp)
target_link_libraries(assets_test PRIVATE nlohmann_json::nlohmann_json tinyexr::tinyexr ZLIB::ZLIB
                                          PkgConfig::image_encoders)
