find_package(CLI11 REQUIRED)
pkg_check_modules(field_libraries REQUIRED IMPORTED_TARGET stb)

limn_bench(field field.cpp heap.cpp main.cpp replay.cpp through_api.cpp through_sketch.cpp)
target_link_libraries(field_bench PRIVATE limn_live limn_sketch CLI11::CLI11 PkgConfig::field_libraries)
target_link_options(field_bench PRIVATE LINKER:--wrap=dlsym)
# For the machine that runs it, which may not have this folder.
file(READ field.limn FIELD_SKETCH)
file(CONFIGURE OUTPUT field_sketch.inc CONTENT "R\"limn(@FIELD_SKETCH@)limn\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS field.limn)
target_include_directories(field_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# filament/platform.cpp knows the insides of this version.
find_package(filament 1.9.25 EXACT QUIET)
find_program(MATC matc)
pkg_check_modules(epoxy QUIET IMPORTED_TARGET epoxy)
if(filament_FOUND AND MATC AND epoxy_FOUND)
  foreach(name IN ITEMS paint textured)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/filament/${name}.mat)
    add_custom_command(OUTPUT ${name}.inc DEPENDS ${source}
                       COMMAND ${MATC} --platform=all --api=opengl --output-format=header -o ${name}.inc ${source})
  endforeach()
  target_sources(field_bench PRIVATE filament/platform.cpp filament/through_filament.cpp paint.inc textured.inc)
  target_compile_definitions(field_bench PRIVATE LIMN_HAS_FILAMENT)
  target_link_libraries(field_bench PRIVATE filament::filament filament::geometry filament::gltfio_core PkgConfig::epoxy)
endif()
