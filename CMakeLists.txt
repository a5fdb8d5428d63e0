cmake_minimum_required(VERSION 3.25)
project(limn VERSION 0.1.0 LANGUAGES C CXX)

option(LIMN_TESTS "Build the tests" OFF)
option(LIMN_EXAMPLES "Build the C++ examples" OFF)
option(LIMN_BENCHMARKS "Build the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/layers.cmake)

foreach(layer IN LISTS LIMN_LAYERS)
  add_subdirectory(src/${layer})
endforeach()

if(LIMN_EXAMPLES OR LIMN_TESTS)
  add_subdirectory(examples/cpp)
endif()
if(LIMN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LIMN_BENCHMARKS)
  add_subdirectory(bench)
endif()
