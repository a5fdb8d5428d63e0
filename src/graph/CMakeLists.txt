limn_layer(graph commands.cpp compiler.cpp graph.cpp passes.cpp preparer.cpp profile.cpp profiler.cpp script.cpp submit.cpp)
