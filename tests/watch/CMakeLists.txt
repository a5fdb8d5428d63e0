limn_test(watch watcher_test.cpp)
