limn_test(sites drawing_test.cpp frames_test.cpp meaning_test.cpp mirror_test.cpp random/program.cpp random/types.cpp
          random_test.cpp targets_test.cpp test_sketch.cpp textures_test.cpp)
limn_test_on_other_gpus(sites *)
target_link_libraries(sites_test PRIVATE limn_test_docket)

# See judges/round_trip.hpp.
add_test(NAME sites.ThroughWgsl COMMAND sites_test --gtest_filter=OneMeaning.*:RandomPrograms.*:Targets.*)
set_tests_properties(sites.ThroughWgsl PROPERTIES ENVIRONMENT LIMN_TEST_THROUGH_WGSL=1 TIMEOUT 600)
