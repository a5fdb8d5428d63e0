limn_bench(save save_bench.cpp)
target_link_libraries(save_bench PRIVATE limn_sketch limn_watch)
