#pragma once

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <optional>
#include <thread>

#include "rhi/test_device.hpp"
#include "sketch/sketch.hpp"
#include "support/scratch.hpp"
#include "watch/watcher.hpp"

namespace limn::test {

using Rgba = std::array<uint8_t, 4>;
inline constexpr Rgba black{0, 0, 0, 255};
inline constexpr Rgba red{255, 0, 0, 255};
inline constexpr Rgba green{0, 255, 0, 255};
inline constexpr Rgba blue{0, 0, 255, 255};

/// A PNG of one pixel.
std::string png_of(Rgba color);

/// Counts the reads that the test's own thread makes, since that is the one that runs frames.
class CountingResolver final : public Resolver {
 public:
  explicit CountingResolver(std::string folder) : files_(std::move(folder)) {}

  Result<std::string> read(std::string_view path) override {
    ++(std::this_thread::get_id() == frame_thread_ ? frame_reads : other_reads);
    return files_.read(path);
  }

  std::atomic<int> frame_reads = 0;
  std::atomic<int> other_reads = 0;

 private:
  FileResolver files_;
  std::thread::id frame_thread_ = std::this_thread::get_id();
};

/// An embedder, with a sketch in a folder of real files.
class SketchTest : public testing::Test {
 protected:
  static constexpr auto null = rhi::BackendKind::null;
  const rhi::BackendKind drawing = gpu.backend;

  SketchTest();

  Result<> try_start(std::string_view source, rhi::BackendKind backend = null);
  /// Also runs the first frame, and returns what that printed.
  std::string start(std::string_view source, rhi::BackendKind backend = null);
  /// Returns what they printed.
  std::string frames(int count = 1);
  /// Runs frames until `done`, or gives up after some seconds.
  bool frames_until(FunctionRef<bool()> done);

  /// Writes a file and says so, but does not wait.
  void write(std::string_view name, std::string_view bytes);
  /// Writes a file, waits until it has been dealt with, and runs one frame. Returns what that printed.
  std::string save(std::string_view name, std::string_view bytes);
  std::string save(std::string_view source) { return save(options.entry, source); }
  /// Waits until a save is due or none is left.
  void settle();
  /// From now on only the real watcher tells of changes.
  void watch();

  /// A square of two triangles over all of clip space, whose colour texture is `paint.png` beside it.
  void write_model(const std::string& folder);
  /// Frames are shown on a fresh texture of this size from now on.
  void add_surface(rhi::Extent size);
  /// The next frame's surface, or null.
  const rhi::SurfaceTexture* fresh_surface();
  Rgba pixel(uint32_t x = 0, uint32_t y = 0);
  /// Of the last frame's surface.
  Rgba surface_pixel();
  /// Each standing error as `id file:line:column`.
  std::string errors() const;

  Scratch scratch;
  CountingResolver resolver{scratch.folder()};
  Jobs jobs{2};
  std::optional<TestDevice> device;
  sketch::SketchOptions options;
  sketch::Input input;
  std::string printed;
  std::vector<Diagnostic> reported;
  int reloads = 0;
  std::unique_ptr<sketch::Sketch> sketch;
  sketch::Sketch::Overlay overlay;

 private:
  std::optional<rhi::SurfaceTexture> surface_;
  std::unique_ptr<watch::Watcher> watcher_;
};

}  // namespace limn::test
