limn_bench(cpu cpu_bench.cpp)
target_link_libraries(cpu_bench PRIVATE limn_compiler limn_vm)
