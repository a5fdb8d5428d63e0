limn_bench(live live_bench.cpp)
target_include_directories(live_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(live_bench PRIVATE limn_live)
