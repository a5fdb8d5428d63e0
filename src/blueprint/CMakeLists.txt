limn_layer(blueprint primitives.cpp program.cpp source.cpp)
