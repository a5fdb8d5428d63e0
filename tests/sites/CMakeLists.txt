limn_test(sites drawing_test.cpp frames_test.cpp mirror_test.cpp test_sketch.cpp textures_test.cpp)
