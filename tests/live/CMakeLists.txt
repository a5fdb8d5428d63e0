find_package(glm REQUIRED)
find_package(Vulkan REQUIRED)

limn_test(live adopt_test.cpp drawing_test.cpp glsl_test.cpp library_test.cpp names_test.cpp numbers_test.cpp
          rebuild_test.cpp recovery_test.cpp rig.cpp uniforms_test.cpp vertices_test.cpp)
target_link_libraries(live_test PRIVATE limn_test_docket glm::glm Vulkan::Vulkan)
limn_test_on_other_gpus(live Gpu*)
