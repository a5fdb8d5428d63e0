file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_layer(render ${sources})
limn_hot(culling.cpp mirror.cpp selection.cpp)
