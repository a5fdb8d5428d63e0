limn_bench(paint paint_bench.cpp)
target_link_libraries(paint_bench PRIVATE limn_sketch)
