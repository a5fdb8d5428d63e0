limn_test(scene scene_test.cpp world_test.cpp)
