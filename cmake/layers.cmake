include(${CMAKE_CURRENT_LIST_DIR}/layer_table.cmake)

# Contraction is off because f32 arithmetic on the CPU must round after every operation.
function(limn_compile_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
  if(EMSCRIPTEN)
    # `succeed` moves on purpose, and with 32-bit pointers a count from an iterator is no wider than a u32.
    target_compile_options(${target} PRIVATE -Wno-pessimizing-move -Wno-sign-compare)
  endif()
endfunction()

# Declares the library limn_<layer> from the sources that follow, linked to the layers that it may use.
function(limn_layer layer)
  add_library(limn_${layer} STATIC ${ARGN})
  limn_compile_options(limn_${layer})
  if(EMSCRIPTEN)
    limn_share_headers(${layer})
  endif()
  foreach(used IN LISTS LIMN_USES_${layer})
    target_link_libraries(limn_${layer} PUBLIC limn_${used})
  endforeach()
endfunction()

# Names the files in which frames spend their time. For a browser, all others are optimised for size.
function(limn_hot)
  if(EMSCRIPTEN)
    limn_compile_apart(-O2 ${ARGN})
  endif()
endfunction()
