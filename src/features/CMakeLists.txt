file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
limn_layer(features ${sources})
