find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

add_library(limn_test_support STATIC ${PROJECT_SOURCE_DIR}/src/app/allocations.cpp support/main.cpp support/scratch.cpp)
limn_compile_options(limn_test_support)
target_include_directories(limn_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(limn_test_support PRIVATE LIMN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(limn_test_support PUBLIC limn_base GTest::gtest GTest::gmock ${RAPIDCHECK_LIBRARY})
target_link_options(limn_test_support INTERFACE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/app/allocations.map)

set(LIMN_DOCKET ${CMAKE_CURRENT_BINARY_DIR}/docket)

# Declares the program <layer>_test. Test code is not optimised, because it takes longer to build than to run.
function(limn_test layer)
  add_executable(${layer}_test ${ARGN})
  limn_compile_options(${layer}_test)
  target_compile_options(${layer}_test PRIVATE -O0)
  target_link_libraries(${layer}_test PRIVATE limn_${layer} limn_test_support)
  gtest_discover_tests(${layer}_test TEST_PREFIX ${layer}. DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 120 FIXTURES_REQUIRED docket ENVIRONMENT LIMN_DOCKET=${LIMN_DOCKET})
endfunction()

# Runs those of the layer's tests that match the filter again on each other backend and profile: see rhi/test_device.hpp.
function(limn_test_on_other_gpus layer filter)
  foreach(gpu IN ITEMS vulkan gles webgl2)
    add_test(NAME ${layer}.On.${gpu} COMMAND ${layer}_test --gtest_filter=${filter})
    set_tests_properties(${layer}.On.${gpu} PROPERTIES ENVIRONMENT LIMN_TEST_GPU=${gpu} TIMEOUT 600)
  endforeach()
endfunction()

foreach(folder IN ITEMS judges base compiler vm rhi engine graph scene assets sites sketch watch live render app)
  add_subdirectory(${folder})
endforeach()

add_test(NAME layers.IncludesFollowTheTable
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers/check.cmake)

# These need what scripts/build-web builds.
file(GLOB web_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/tests/*.test.ts)
foreach(file IN LISTS web_tests)
  cmake_path(GET file STEM name)
  add_test(NAME web.${name} COMMAND npx tsx --test --test-reporter=spec ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
  set_tests_properties(web.${name} PROPERTIES LABELS web TIMEOUT 1200 ENVIRONMENT LIMN=$<TARGET_FILE:limn_cli>)
endforeach()
