limn_layer(live
  bind_group.cpp bundle.cpp core.cpp engine.cpp frame.cpp library.cpp pipeline.cpp recorder.cpp renderer.cpp resources.cpp
  vulkan.cpp)

# What an application links. It shows the public headers and no others.
add_library(limn INTERFACE)
add_library(limn::limn ALIAS limn)
find_package(glm REQUIRED)
find_package(tl-expected REQUIRED)
target_include_directories(limn INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(limn INTERFACE cxx_std_20)
target_link_libraries(limn INTERFACE glm::glm tl::expected $<LINK_ONLY:limn_live>)
