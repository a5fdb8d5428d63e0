limn_bench(load load_bench.cpp)
target_link_libraries(load_bench PRIVATE limn_assets)
