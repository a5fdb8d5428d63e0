#include "sketch/harness.hpp"

#include <fmt/core.h>

#include <cstring>

#include "assets/png_file.hpp"

namespace limn::test {

using namespace std::chrono_literals;
using sketch::Clock;

std::string png_of(Rgba color) { return png_file(1, {{color.begin(), color.end()}}); }

SketchTest::SketchTest() {
  options.entry = "main.limn";
  options.patience = 20ms;
  options.on_print = [this](std::string_view lines) { printed += lines; };
  options.on_diagnostic = [this](const Diagnostic& diagnostic) { reported.push_back(diagnostic); };
  input.step = 0.0625;
  input.size = {8, 4};
}

Result<> SketchTest::try_start(std::string_view source, rhi::BackendKind backend) {
  sketch.reset();
  scratch.write(options.entry, source);
  device.emplace(backend, backend == null ? rhi::Profile::native : gpu.profile, &jobs);
  return sketch::Sketch::create(**device, resolver, jobs, options).map([&](auto made) { sketch = std::move(made); });
}

std::string SketchTest::start(std::string_view source, rhi::BackendKind backend) {
  must(try_start(source, backend));
  return frames();
}

std::string SketchTest::frames(int count) {
  printed.clear();
  for (int i = 0; i < count; ++i) {
    const sketch::FrameReport report = must(sketch->frame(input, fresh_surface(), overlay));
    reloads += report.reloaded;
    if (watcher_ && report.paths_changed) watcher_->watch(sketch->paths());
  }
  return printed;
}

bool SketchTest::frames_until(FunctionRef<bool()> done) {
  for (const Clock::time_point deadline = Clock::now() + 20s; Clock::now() < deadline;) {
    sketch->idle_until(Clock::now() + 1ms);
    frames();
    if (done()) return true;
  }
  return false;
}

void SketchTest::write(std::string_view name, std::string_view bytes) {
  scratch.write(name, bytes);
  if (!watcher_) sketch->changed(name);
}

std::string SketchTest::save(std::string_view name, std::string_view bytes) {
  write(name, bytes);
  settle();
  return frames();
}

void SketchTest::settle() {
  while (sketch->saving() && !sketch->idle_until(Clock::now() + 200us)) continue;
}

void SketchTest::watch() {
  watcher_ = must(watch::Watcher::create(scratch.folder(), [this](std::string_view path) { sketch->changed(path); }));
  watcher_->watch(sketch->paths());
}

void SketchTest::write_model(const std::string& folder) {
  const std::array<float, 12> corners{-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0};
  scratch.write(folder + "/square.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
  scratch.write(folder + "/paint.png", png_of(red));
  scratch.write(folder + "/square.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0, "translation": [0, 0, 0.5]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "roughnessFactor": 0.25}}],
    "textures": [{"source": 0}], "images": [{"uri": "paint.png"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}],
    "bufferViews": [{"buffer": 0, "byteLength": 48}], "buffers": [{"uri": "square.bin", "byteLength": 48}]})");
}

void SketchTest::add_surface(rhi::Extent size) { surface_ = {.format = TextureFormat::rgba8unorm_srgb, .size = size}; }

const rhi::SurfaceTexture* SketchTest::fresh_surface() {
  if (!surface_) return nullptr;
  rhi::Device& gpu = **device;
  gpu.destroy(surface_->view);
  gpu.destroy(surface_->texture);
  surface_->texture = must(gpu.create_texture(
      {"surface", surface_->size, surface_->format, rhi::Usage::attachment | rhi::Usage::copy_source}));
  surface_->view = must(gpu.create_view({surface_->texture}));
  return &*surface_;
}

Rgba SketchTest::pixel(uint32_t x, uint32_t y) {
  const std::vector<uint8_t> bytes = must(sketch->executor().read_encoded_canvas());
  Rgba color{};
  std::memcpy(color.data(), &bytes.at(size_t{4} * (y * sketch->executor().canvas_size().width + x)), color.size());
  return color;
}

Rgba SketchTest::surface_pixel() {
  using rhi::Usage;
  rhi::Device& gpu = **device;
  const rhi::Buffer buffer = must(gpu.create_buffer({"pixel", rhi::copy_row_alignment, Usage::readback}));
  rhi::Encoder& encoder = *must(gpu.begin_commands());
  encoder.transition({{{.texture = surface_->texture, .before = Usage::attachment, .after = Usage::copy_source}}});
  encoder.copy(rhi::TexturePoint{surface_->texture}, rhi::BufferRows{buffer, 0, rhi::copy_row_alignment}, {1, 1});
  must(gpu.wait(must(gpu.submit())));
  must(gpu.map(buffer));
  Rgba color{};
  std::memcpy(color.data(), must(gpu.mapped(buffer)).data(), color.size());
  gpu.destroy(buffer);
  return color;
}

std::string SketchTest::errors() const {
  std::string text;
  for (const Diagnostic& error : sketch->errors()) {
    text += fmt::format("{}{} {}:{}:{}", text.empty() ? "" : ", ", error.id, error.place.file, error.place.line,
                        error.place.column);
  }
  return text;
}

}  // namespace limn::test
