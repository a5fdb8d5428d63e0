limn_test(vm heap_test.cpp)
