limn_layer(rhi
  adapter.cpp backends.cpp bind_groups.cpp device.cpp driver.cpp encoder_passes.cpp encoder_transfers.cpp pipelines.cpp
  resources.cpp ring.cpp state.cpp surface.cpp timers.cpp
  gles/backend.cpp gles/commands.cpp gles/context.cpp gles/formats.cpp gles/framebuffers.cpp gles/objects.cpp
  gles/pass.cpp gles/pipelines.cpp gles/queue.cpp gles/swapchain.cpp gles/timer.cpp gles/transfers.cpp
  null/backend.cpp)

if(EMSCRIPTEN)
  target_sources(limn_rhi PRIVATE browser/canvas.cpp webgpu/backend.cpp webgpu/commands.cpp webgpu/objects.cpp)
  target_link_options(limn_rhi INTERFACE -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2)
  limn_import(limn_rhi webgpu/imports.hpp gpu "() => wasmMemory.buffer")
  limn_import(limn_rhi browser/imports.hpp gl GL "'$GL'")
  limn_import(limn_rhi browser/imports.hpp canvas "")
  return()
endif()

# Only the headers are needed: the loader is opened when the first device is made. EGL is opened likewise.
find_package(Vulkan REQUIRED)
target_sources(limn_rhi PRIVATE
  gles/egl.cpp
  vulkan/backend.cpp vulkan/commands.cpp vulkan/context.cpp vulkan/features.cpp vulkan/functions.cpp vulkan/instance.cpp
  vulkan/memory.cpp vulkan/objects.cpp vulkan/pipeline_cache.cpp vulkan/pipelines.cpp vulkan/push_constants.cpp
  vulkan/queue.cpp vulkan/swapchain.cpp vulkan/timer.cpp)
target_link_libraries(limn_rhi PUBLIC Vulkan::Headers PRIVATE ${CMAKE_DL_LIBS})
