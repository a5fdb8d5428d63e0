limn_layer(scene animation.cpp flat_model.cpp flatten.cpp geometry.cpp groups.cpp image.cpp instances.cpp lights.cpp
           material.cpp mesh.cpp model.cpp node.cpp nodes.cpp objects.cpp picture.cpp prefab.cpp primitive.cpp rays.cpp
           scene.cpp shapes.cpp tangents.cpp transform.cpp update.cpp world.cpp)
limn_hot(objects.cpp update.cpp)
