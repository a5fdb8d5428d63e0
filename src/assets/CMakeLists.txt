find_package(nlohmann_json REQUIRED)
find_package(meshoptimizer REQUIRED)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(image_codecs REQUIRED IMPORTED_TARGET libexif libturbojpeg libwebp OpenEXR stb zlib)

limn_layer(assets codecs/exr.cpp codecs/jpeg.cpp codecs/stb.cpp codecs/volume.cpp codecs/webp.cpp gltf.cpp gltf/accessor.cpp
           gltf/animation.cpp gltf/document.cpp gltf/draco.cpp gltf/field.cpp gltf/material.cpp gltf/meshopt.cpp
           gltf/nodes.cpp gltf/primitive.cpp gltf/reader.cpp image.cpp loading.cpp pack.cpp uri.cpp)
target_link_libraries(limn_assets PRIVATE nlohmann_json::nlohmann_json PkgConfig::image_codecs PkgConfig::draco
                      meshoptimizer::meshoptimizer)

# Draco exports a copy of stb_image of its own, and a program takes each function from the first library that has it.
find_library(STB_LIBRARY stb REQUIRED)
target_link_options(limn_assets INTERFACE LINKER:--push-state,--no-as-needed,${STB_LIBRARY},--pop-state)
