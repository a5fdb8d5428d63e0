limn_layer(live
  bind_group.cpp bundle.cpp core.cpp engine.cpp frame.cpp library.cpp pipeline.cpp recorder.cpp renderer.cpp resources.cpp)
if(NOT EMSCRIPTEN)
  target_sources(limn_live PRIVATE vulkan.cpp)
endif()

# What an application links. It shows the public headers and no others.
add_library(limn INTERFACE)
add_library(limn::limn ALIAS limn)
find_package(glm REQUIRED)
find_package(tl-expected REQUIRED)
target_include_directories(limn INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(limn INTERFACE cxx_std_20)
target_link_libraries(limn INTERFACE glm::glm tl::expected $<LINK_ONLY:limn_live>)

if(EMSCRIPTEN)
  # The page's half of the backends, which runs ahead of Emscripten's own script.
  set(script ${CMAKE_CURRENT_BINARY_DIR}/application.js)
  file(GLOB script_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/src/gpu/*.ts ${PROJECT_SOURCE_DIR}/web/src/wasm/*.ts)
  add_custom_command(
    OUTPUT ${script}
    COMMAND ${PROJECT_SOURCE_DIR}/web/install
    COMMAND ${PROJECT_SOURCE_DIR}/web/node_modules/.bin/esbuild ${PROJECT_SOURCE_DIR}/web/src/wasm/application.ts
            --bundle --target=es2022 --log-level=warning --outfile=${script}
    DEPENDS ${script_sources})
  add_custom_target(limn_application_script DEPENDS ${script})
  add_dependencies(limn_live limn_application_script)
  target_link_options(limn INTERFACE --pre-js=${script})
  set_property(TARGET limn APPEND PROPERTY INTERFACE_LINK_DEPENDS ${script})
endif()
