limn_bench(compute compute_bench.cpp)
target_link_libraries(compute_bench PRIVATE limn_sketch)
