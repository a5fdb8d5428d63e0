find_package(glm REQUIRED)
find_package(Vulkan REQUIRED)
pkg_check_modules(example_libraries REQUIRED IMPORTED_TARGET sdl2 stb)

foreach(name IN ITEMS mandelbrot surface triangle)
  add_executable(${name} ${name}.cpp)
  limn_compile_options(${name})
  target_compile_definitions(${name} PRIVATE SHADERS="${CMAKE_CURRENT_SOURCE_DIR}/${name}.limn")
  target_link_libraries(${name} PRIVATE limn::limn glm::glm PkgConfig::example_libraries)
endforeach()

target_sources(triangle PRIVATE window.cpp)
target_link_libraries(triangle PRIVATE Vulkan::Vulkan)
