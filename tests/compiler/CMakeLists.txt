pkg_check_modules(spirv_tools REQUIRED IMPORTED_TARGET SPIRV-Tools)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
limn_test(compiler ${sources})
target_link_libraries(compiler_test PRIVATE limn_vm limn_test_docket PkgConfig::spirv_tools)
