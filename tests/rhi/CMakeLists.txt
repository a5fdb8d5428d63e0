include(glsl.cmake)

limn_test(rhi frames_test.cpp gles_test.cpp gpu_test.cpp kernels_test.cpp layouts_test.cpp rig.cpp
          validator_test.cpp vulkan_test.cpp wgsl_test.cpp)
limn_embed_glsl(rhi_test shaders/count.comp shaders/paint.frag shaders/place.vert shaders/sample.frag shaders/steps.vert)
target_link_libraries(rhi_test PRIVATE limn_compiler)
limn_test_on_other_gpus(rhi Gpu*)
