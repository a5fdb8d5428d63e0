limn_test(graph graph_test.cpp profiler_test.cpp schedule_test.cpp)
