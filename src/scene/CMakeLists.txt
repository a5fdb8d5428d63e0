find_package(glm REQUIRED)

limn_layer(scene image.cpp mesh.cpp model.cpp shapes.cpp)
target_link_libraries(limn_scene PUBLIC glm::glm)
