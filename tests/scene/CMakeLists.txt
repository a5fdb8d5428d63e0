limn_test(scene scene_test.cpp)
