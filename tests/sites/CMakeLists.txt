file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_test(sites ${sources})
limn_test_on_other_gpus(sites *)
target_link_libraries(sites_test PRIVATE limn_test_docket)

# See judges/round_trip.hpp.
add_test(NAME sites.ThroughWgsl COMMAND sites_test --gtest_filter=OneMeaning.*:RandomPrograms.*:Targets.*:Mips.Are*:Layered*.AreWritten*)
set_tests_properties(sites.ThroughWgsl PROPERTIES ENVIRONMENT LIMN_TEST_THROUGH_WGSL=1 TIMEOUT 600)
