find_package(glm REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_layer(sites ${sources})
target_link_libraries(limn_sites PRIVATE glm::glm)
