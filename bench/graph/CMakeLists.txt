limn_bench(graph graph_bench.cpp)
target_link_libraries(graph_bench PRIVATE limn_graph)
