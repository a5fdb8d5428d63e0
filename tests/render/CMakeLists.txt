file(GLOB sources CONFIGURE_DEPENDS *.cpp)
limn_test(render ${sources} ../live/rig.cpp)
target_link_libraries(render_test PRIVATE limn_live limn_test_docket)
limn_test_on_other_gpus(render Gpu*)
