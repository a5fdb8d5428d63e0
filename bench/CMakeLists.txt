find_package(benchmark REQUIRED)

# Declares the program <name>_bench from the sources that follow.
function(limn_bench name)
  add_executable(${name}_bench ${ARGN})
  limn_compile_options(${name}_bench)
  target_compile_definitions(${name}_bench PRIVATE LIMN_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${name}_bench PRIVATE benchmark::benchmark)
endfunction()

foreach(name IN ITEMS compile compute cpu draws field graph live load paint save shadertoy)
  add_subdirectory(${name})
endforeach()
