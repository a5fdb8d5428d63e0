find_package(nlohmann_json REQUIRED)
find_package(meshoptimizer REQUIRED)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(image_codecs REQUIRED IMPORTED_TARGET libexif libturbojpeg libwebp OpenEXR stb zlib)

limn_layer(assets codecs/exr.cpp codecs/jpeg.cpp codecs/stb.cpp codecs/webp.cpp gltf.cpp gltf/accessor.cpp
           gltf/animation.cpp gltf/document.cpp gltf/draco.cpp gltf/field.cpp gltf/material.cpp gltf/meshopt.cpp
           gltf/nodes.cpp gltf/primitive.cpp gltf/reader.cpp image.cpp pack.cpp uri.cpp)
# Draco exports a copy of stb of its own, so it comes after the codecs.
target_link_libraries(limn_assets PRIVATE nlohmann_json::nlohmann_json PkgConfig::image_codecs PkgConfig::draco
                      meshoptimizer::meshoptimizer)
