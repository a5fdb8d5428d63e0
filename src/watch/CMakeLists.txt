if(EMSCRIPTEN)
  limn_layer(watch unchanging.cpp)
  return()
endif()

pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)

limn_layer(watch watcher.cpp)
target_link_libraries(limn_watch PRIVATE PkgConfig::libuv)
