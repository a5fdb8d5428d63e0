include(${PROJECT_SOURCE_DIR}/tests/rhi/glsl.cmake)

limn_bench(draws main.cpp raw_vulkan.cpp through_api.cpp through_rhi.cpp through_sketch.cpp)
limn_embed_glsl(draws_bench dot.frag dot.vert)
target_link_libraries(draws_bench PRIVATE limn_live limn_sketch)
