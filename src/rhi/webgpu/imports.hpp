#pragma once

#include <cstddef>
#include <cstdint>

#include "rhi/types.hpp"

// What `web/src/wasm/webgpu.ts` provides. An object is a number, and none is zero. A `parcel` has a descriptor.
// NOLINTBEGIN(readability-identifier-naming): each ends in the name of its method there.
extern "C" {

/// Takes over the device that the page has opened, if there is one, and gives its number. `facts` gets its limits and
/// features, and `name` up to `room` bytes.
uint32_t limn_gpu_open(uint32_t* facts, char* name, size_t room);
/// The last finished submission, or -1 once the device has been lost and the page has opened another.
int32_t limn_gpu_completed(uint32_t device);

uint32_t limn_gpu_buffer(const uint32_t* parcel);
uint32_t limn_gpu_texture(const uint32_t* parcel);
uint32_t limn_gpu_view(const uint32_t* parcel);
uint32_t limn_gpu_sampler(const uint32_t* parcel);
uint32_t limn_gpu_shader(const uint32_t* parcel);
uint32_t limn_gpu_layout(const uint32_t* parcel);
uint32_t limn_gpu_group(const uint32_t* parcel);
uint32_t limn_gpu_pipeline(const uint32_t* parcel);
/// 1 if it is built, 0 if not yet, and -1 with a message if that failed. With `now` it is never 0.
int32_t limn_gpu_build(uint32_t pipeline, bool now, char* message, size_t room);
/// A view of whatever texture the canvas has when a pass begins. Its format goes to `format`.
uint32_t limn_gpu_surface(bool srgb, uint32_t* format);
void limn_gpu_drop(uint32_t object);

void limn_gpu_begin();
void limn_gpu_write(uint32_t buffer, uint32_t offset, const std::byte* bytes, uint32_t size);
/// After the next submit, and before that counts as finished, the buffer's bytes go to `bytes`.
void limn_gpu_read(uint32_t buffer, std::byte* bytes);
void limn_gpu_submit(uint32_t device, uint32_t serial);

void limn_gpu_clear(uint32_t buffer, uint32_t offset, uint32_t size);
void limn_gpu_copyBytes(uint32_t source, uint32_t source_offset, uint32_t target, uint32_t offset, uint32_t size);
void limn_gpu_copyTexels(const uint32_t* parcel);

void limn_gpu_beginRender(const uint32_t* parcel);
void limn_gpu_beginCompute();
void limn_gpu_endPass();
void limn_gpu_setPipeline(uint32_t pipeline, bool short_strips);
void limn_gpu_setGroup(uint32_t index, uint32_t group, const uint32_t* offsets, uint32_t count);
void limn_gpu_setVertices(uint32_t slot, uint32_t buffer, uint32_t offset);
void limn_gpu_setIndices(uint32_t buffer, bool is_short, uint32_t offset);
void limn_gpu_setViewport(uint32_t x, uint32_t y, uint32_t width, uint32_t height);
void limn_gpu_setScissor(uint32_t x, uint32_t y, uint32_t width, uint32_t height);
void limn_gpu_draw(uint32_t count, uint32_t instances, uint32_t first, uint32_t first_instance);
void limn_gpu_drawIndexed(uint32_t count, uint32_t instances, uint32_t first, int32_t base, uint32_t first_instance);
void limn_gpu_drawRun(uint32_t index, uint32_t group, bool indexed, const limn::rhi::RunDraw* draws, uint32_t count);
void limn_gpu_drawIndirect(uint32_t buffer, uint32_t offset, bool indexed);
void limn_gpu_dispatch(uint32_t x, uint32_t y, uint32_t z);
void limn_gpu_dispatchIndirect(uint32_t buffer, uint32_t offset);
}
// NOLINTEND(readability-identifier-naming)
