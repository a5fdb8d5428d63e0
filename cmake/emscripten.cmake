# What differs in a build with Emscripten. Only header-only libraries are used, and they come from the host's packages.

set(limn_headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${limn_headers})

# Shows one file or folder of the host's headers, since the rest of them are not for this target.
function(limn_borrow name)
  find_path(LIMN_HEADERS_${name} ${name} PATHS /usr/local/include /usr/include PATH_SUFFIXES stb REQUIRED
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  file(CREATE_LINK ${LIMN_HEADERS_${name}}/${name} ${limn_headers}/${name} SYMBOLIC)
endfunction()

# Makes `find_package(package)` give `target` as those headers.
function(limn_borrow_package package target name)
  limn_borrow(${name})
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} SYSTEM INTERFACE ${limn_headers})
  string(TOLOWER ${package} lower)
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${lower}-config.cmake "")
endfunction()

limn_borrow_package(fmt fmt::fmt fmt)
limn_borrow_package(glm glm::glm glm)
limn_borrow_package(nlohmann_json nlohmann_json::nlohmann_json nlohmann)
limn_borrow_package(tl-expected tl::expected tl)
limn_borrow_package(tsl-robin-map tsl::robin_map tsl)
foreach(name IN ITEMS spirv stb_image.h stb_image_write.h stb_truetype.h xxhash.h)
  limn_borrow(${name})
endforeach()
add_library(Threads::Threads INTERFACE IMPORTED GLOBAL)

# No format has a locale's digits, which would bring in all of <locale>.
target_compile_definitions(fmt::fmt INTERFACE "FMT_STATIC_THOUSANDS_SEPARATOR=','" FMT_USE_LONG_DOUBLE=0 FMT_USE_INT128=0
                                              FMT_USE_FLOAT128=0)

# Only what catches an exception has code to unwind with: see `limn_catches`.
add_compile_options(-flto -msimd128 -fignore-exceptions)

# Most of the time of a compile goes into these headers, which are therefore compiled once for all layers.
function(limn_share_headers layer)
  if(layer STREQUAL base)
    set(standard algorithm array atomic bit chrono cmath condition_variable cstring deque functional map memory mutex
                 optional set span string unordered_map variant vector)
    list(TRANSFORM standard REPLACE .+ <\\0>)
    target_precompile_headers(limn_base PRIVATE ${standard} <fmt/format.h> <glm/glm.hpp> <tl/expected.hpp> <tsl/robin_map.h>)
  else()
    target_precompile_headers(limn_${layer} REUSE_FROM limn_base)
  endif()
endfunction()

function(limn_compile_apart option)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS ${option} SKIP_PRECOMPILE_HEADERS ON)
endfunction()

function(limn_catches)
  limn_compile_apart(-fwasm-exceptions ${ARGN})
endfunction()

# Binds each function `limn_GROUP_NAME` that the header declares to `NAME` of what `Module.limn.GROUP(given)` returns.
# `given` is an expression in Emscripten's scope, and the rest of the arguments are the parts of its library that it uses.
function(limn_import target header group given)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REGEX MATCHALL "limn_${group}_[A-Za-z]+[(]" functions "${text}")
  list(TRANSFORM functions REPLACE "(limn_${group})_(.*)[(]" "  \\1_\\2: '=\\1.\\2', \\1_\\2__deps: ['$\\1'],\n")
  string(JOIN "" entries ${functions})
  set(library ${CMAKE_CURRENT_BINARY_DIR}/${group}_imports.js)
  file(CONFIGURE OUTPUT ${library} @ONLY CONTENT "addToLibrary({
  $limn_${group}: '=Module[\"limn\"].${group}(${given})', $limn_${group}__deps: [${ARGN}],
${entries}});\n")
  target_link_options(${target} INTERFACE --js-library=${library})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_DEPENDS ${library})
endfunction()
