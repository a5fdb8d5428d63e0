limn_layer(vm heap.cpp interpreter.cpp machine.cpp runtime.cpp)
limn_hot(interpreter.cpp)

# A vector load of registers that were just written one at a time would stall.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(interpreter.cpp PROPERTIES COMPILE_OPTIONS "-fno-tree-vectorize;-fno-math-errno")
endif()
