find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(tl-expected REQUIRED)

limn_layer(base arena.cpp arguments.cpp check.cpp diagnostic.cpp gpu_types.cpp hash.cpp jobs.cpp
           numbers.cpp parts.cpp resolver.cpp)
target_include_directories(limn_base PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(limn_base PUBLIC fmt::fmt glm::glm tl::expected Threads::Threads)

if(EMSCRIPTEN)
  target_sources(limn_base PRIVATE header_only.cpp)
  target_link_options(limn_base INTERFACE -flto -msimd128 -fwasm-exceptions -Wno-version-check -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB
                                          -sSTACK_SIZE=2MB)
  return()
endif()

pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
target_sources(limn_base PRIVATE files.cpp)
target_link_libraries(limn_base PRIVATE PkgConfig::xxhash)
# The module that holds libav links to it.
set_target_properties(limn_base PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(limn_base PRIVATE -fno-semantic-interposition)
