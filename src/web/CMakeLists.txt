set(LIMN_WEB_FOLDER ${PROJECT_BINARY_DIR}/web CACHE PATH "Where the cores and their font go")

# Objects, so that what they define is taken in place of what the layers below have.
add_library(limn_web OBJECT core.cpp files.cpp media.cpp parcels.cpp)
limn_compile_options(limn_web)
target_link_libraries(limn_web PUBLIC limn_sketch)
limn_import(limn_web imports.hpp page "() => wasmMemory.buffer")

# A page fetches one core, which has one backend.
add_custom_target(limn_cores COMMAND ${CMAKE_COMMAND} -E copy_if_different ${LIMN_FONT} ${LIMN_WEB_FOLDER}/font.ttf)
foreach(core IN ITEMS webgpu webgl2)
  add_executable(${core} parts.cpp)
  target_compile_definitions(${core} PRIVATE LIMN_WEBGPU=$<STREQUAL:${core},webgpu>)
  target_link_libraries(${core} PRIVATE limn_web)
  target_link_options(${core} PRIVATE --no-entry -sEXPORT_ES6 -sENVIRONMENT=web -sFILESYSTEM=0 -sTEXTDECODER=2
                                      -sINCOMING_MODULE_JS_API=[] -sDYNAMIC_EXECUTION=0)
  set_target_properties(${core} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LIMN_WEB_FOLDER})
  add_dependencies(limn_cores ${core})
endforeach()
