find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(meshoptimizer REQUIRED)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(image_encoders REQUIRED IMPORTED_TARGET libturbojpeg libwebp OpenEXR stb)

limn_test(assets gltf_test.cpp image_test.cpp loading_test.cpp prefab_test.cpp)
target_link_libraries(assets_test PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB PkgConfig::image_encoders
                      PkgConfig::draco meshoptimizer::meshoptimizer)
