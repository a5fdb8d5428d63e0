limn_layer(graph commands.cpp compiler.cpp graph.cpp passes.cpp preparer.cpp submit.cpp)
