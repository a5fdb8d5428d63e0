find_package(glm REQUIRED)

limn_layer(scene animation.cpp flatten.cpp image.cpp mesh.cpp model.cpp prefab.cpp primitive.cpp shapes.cpp tangents.cpp
           transform.cpp)
target_link_libraries(limn_scene PUBLIC glm::glm)
