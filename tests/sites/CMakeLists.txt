file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/random/main[.]cpp$")
limn_test(sites ${sources})
limn_test_on_other_gpus(sites *)
target_link_libraries(sites_test PRIVATE limn_test_docket)

# See judges/round_trip.hpp.
add_test(NAME sites.ThroughWgsl COMMAND sites_test --gtest_filter=OneMeaning.*:RandomPrograms.*:Targets.*:Mips.Are*:Layered*.AreWritten*)
set_tests_properties(sites.ThroughWgsl PROPERTIES ENVIRONMENT LIMN_TEST_THROUGH_WGSL=1 TIMEOUT 600)

# For web/tests/random.test.ts.
add_executable(random_program random/main.cpp random/program.cpp random/types.cpp)
limn_compile_options(random_program)
target_compile_options(random_program PRIVATE -O0)
target_include_directories(random_program PRIVATE ..)
target_link_libraries(random_program PRIVATE limn_base)
