limn_test(sites drawing_test.cpp frames_test.cpp meaning_test.cpp mirror_test.cpp random/program.cpp random/types.cpp
          random_test.cpp test_sketch.cpp textures_test.cpp)
limn_test_on_other_gpus(sites *)
