find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(plain_gl REQUIRED IMPORTED_TARGET egl glesv2)

limn_bench(shadertoy main.cpp plain_gl.cpp through_limn.cpp)
target_link_libraries(shadertoy_bench PRIVATE limn_sketch CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::plain_gl)
