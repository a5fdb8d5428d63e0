# Only the headers are needed: the loader is opened when the first device is made. EGL is opened likewise.
find_package(Vulkan REQUIRED)

limn_layer(rhi
  adapter.cpp bind_groups.cpp device.cpp driver.cpp encoder_passes.cpp encoder_transfers.cpp pipelines.cpp
  resources.cpp ring.cpp state.cpp surface.cpp timers.cpp
  gles/backend.cpp gles/commands.cpp gles/context.cpp gles/egl.cpp gles/formats.cpp gles/framebuffers.cpp
  gles/objects.cpp gles/pass.cpp gles/pipelines.cpp gles/queue.cpp gles/timer.cpp gles/transfers.cpp
  null/backend.cpp
  vulkan/backend.cpp vulkan/commands.cpp vulkan/context.cpp vulkan/features.cpp vulkan/functions.cpp vulkan/instance.cpp
  vulkan/memory.cpp vulkan/objects.cpp vulkan/pipeline_cache.cpp vulkan/pipelines.cpp vulkan/push_constants.cpp
  vulkan/queue.cpp vulkan/swapchain.cpp vulkan/timer.cpp)
target_link_libraries(limn_rhi PUBLIC Vulkan::Headers)
target_link_libraries(limn_rhi PRIVATE ${CMAKE_DL_LIBS})
