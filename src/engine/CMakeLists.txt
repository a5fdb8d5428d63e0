limn_layer(engine
  bindings.cpp build.cpp definitions.cpp engine.cpp group_layout.cpp linked_program.cpp live_pipelines.cpp
  pipelines.cpp readbacks.cpp resources.cpp shape.cpp transients.cpp)
