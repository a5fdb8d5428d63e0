find_package(nlohmann_json REQUIRED)
find_package(tinyexr REQUIRED)
pkg_check_modules(image_codecs REQUIRED IMPORTED_TARGET stb libwebp libexif)

limn_layer(assets gltf.cpp gltf/accessor.cpp gltf/document.cpp gltf/field.cpp gltf/material.cpp gltf/nodes.cpp
           gltf/primitive.cpp image.cpp uri.cpp)
target_link_libraries(limn_assets PRIVATE nlohmann_json::nlohmann_json tinyexr::tinyexr PkgConfig::image_codecs)
