find_package(nlohmann_json REQUIRED)

set(gltf gltf.cpp gltf/accessor.cpp gltf/animation.cpp gltf/document.cpp gltf/field.cpp gltf/material.cpp gltf/nodes.cpp
         gltf/primitive.cpp gltf/reader.cpp)
limn_layer(assets codecs/stb.cpp codecs/volume.cpp ${gltf} image.cpp loading.cpp uri.cpp)
target_link_libraries(limn_assets PRIVATE nlohmann_json::nlohmann_json)

if(EMSCRIPTEN)
  target_sources(limn_assets PRIVATE codecs/header_only.cpp gltf/uncompressed.cpp)
  limn_catches(${gltf} gltf/uncompressed.cpp)
  return()
endif()

find_package(meshoptimizer REQUIRED)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(image_codecs REQUIRED IMPORTED_TARGET libexif libturbojpeg libwebp OpenEXR stb zlib)
target_sources(limn_assets PRIVATE codecs/exr.cpp codecs/jpeg.cpp codecs/webp.cpp gltf/draco.cpp gltf/meshopt.cpp pack.cpp)
target_link_libraries(limn_assets PRIVATE PkgConfig::image_codecs PkgConfig::draco meshoptimizer::meshoptimizer)

# Draco exports a copy of stb_image of its own, and a program takes each function from the first library that has it.
find_library(STB_LIBRARY stb REQUIRED)
target_link_options(limn_assets INTERFACE LINKER:--push-state,--no-as-needed,${STB_LIBRARY},--pop-state)
