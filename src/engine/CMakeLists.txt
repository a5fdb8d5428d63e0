limn_layer(engine bindings.cpp engine.cpp pipelines.cpp readbacks.cpp resources.cpp shape.cpp transients.cpp)
