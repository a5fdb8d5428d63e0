#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/jobs.hpp"
#include "compiler/toys/options.hpp"
#include "limn/resolver.hpp"
#include "sites/executor.hpp"
#include "sketch/input.hpp"
#include "sketch/typed.hpp"

namespace limn::graph {
class Profiler;
}
namespace limn::vm {
class Machine;
}

namespace limn::sketch {

using Clock = std::chrono::steady_clock;
struct Panel;

class MediaHost;

struct SketchOptions {
  std::string entry;  ///< The entry file, as the resolver knows it. With none, the program is only what is typed.
  bool interactive = false;  ///< Whether `type` is going to be used.
  /// Time steps are taken as they are given, and frames wait for snapshots, so that a run repeats.
  bool offline = false;
  bool kernels_on_vm = false;  ///< Even if the device has compute.
  /// A `shade` or a `feedback` onto fewer pixels is always drawn.
  uint64_t least_pixels_as_compute = sites::ExecutorOptions::many_pixels;
  /// `name=value` for widget variables. A value takes effect each time its variable is initialised.
  std::vector<std::string> settings;
  /// A path for the resolver. Its files `render/*` and `effects*` stand in for those of `std/`.
  std::string standard_folder;
  toys::Options toy;  ///< Its settings are held to the same errors as `settings`.
  /// For one call of `frame`, `setup` or an initialiser. Zero means no limit.
  std::chrono::duration<double> time_limit{5};
  /// The turns of loops that one GPU invocation may take. Zero means no limit. By default there is one unless
  /// `offline`.
  std::optional<uint32_t> loop_budget;
  /// While this is set, running code ends with the error `interrupted`. A signal handler may set it.
  const std::atomic<bool>* interrupt = nullptr;
  /// How long the files must rest before a save that loses `setup` or `frame` counts as whole. A save that fails, or
  /// that is shorter and resets variables, waits for a tenth of this. No other save waits.
  Clock::duration patience = std::chrono::seconds(1);
  /// Serves `media.video` and the like, and outlives the sketch. Without it they are errors.
  MediaHost* media = nullptr;

  /// Gets the program's widgets, and outlives the sketch. Without it they keep their values.
  Panel* panel = nullptr;
  /// Gets whole lines from `print`, by the end of the frame that wrote them. Live, the GPU's come a little later.
  std::function<void(std::string_view lines)> on_print;
  /// Gets each error and warning once, during a frame.
  std::function<void(const Diagnostic&)> on_diagnostic;
};

struct FrameReport {
  bool reloaded = false;         ///< A save took effect, and this frame is the first of the new program.
  bool paths_changed = false;    ///< `paths` is not as it was after the last frame.
  std::optional<bool> accepted;  ///< Set by the frame that deals with typed code: whether that took effect.
};

/// Runs a Limn program frame by frame, and takes in its saves. It owns no window, and watches no files:
///
///     auto watcher = Watcher::create(folder, [&](std::string_view path) { sketch.changed(path); });
///     while (open) {
///       if (sketch.frame(input, &surface_texture)->paths_changed) watcher.watch(sketch.paths());
///     }
///
/// Only `changed` may be called from another thread.
class Sketch {
 public:
  /// Draws over the picture. It gets the surface as a `Texture`, for a script of its own on `executor()`.
  using Overlay = std::function<Result<>(Ref surface)>;

  /// Compiles the program. One with errors still makes a sketch, which reports them in its first frame and waits for a
  /// save. A setting that does not suit the program is the error `unknown-setting` or `bad-setting`.
  /// The device, the resolver and the jobs outlive the sketch.
  static Result<std::unique_ptr<Sketch>> create(rhi::Device& device, Resolver& resolver, Jobs& jobs,
                                                SketchOptions options);
  ~Sketch();

  /// Takes in a save if one is ready, runs `frame()`, shows the canvas on the surface if there is one, and submits.
  /// Initialisers and `setup` run first, in a submission of their own, so N calls run `setup` and then N frames.
  /// Code that awaits goes on in a later call, in place of a new `frame()`.
  /// An error here is the device's or the overlay's. The program's own are in `errors`.
  /// Unless `offline`, a call that finds the device lost opens it again, and the program restarts in the next.
  Result<FrameReport> frame(Input& input, const rhi::SurfaceTexture* surface = nullptr, const Overlay& overlay = {});

  /// For after the last frame: waits for what GPU code has yet to print, and for its errors.
  Result<> finish();

  /// False until a program has started, and from a runtime error to the next good save.
  bool running() const;
  /// Why the last save did not take effect, then why the program stopped. It lasts until the next frame.
  std::span<const Diagnostic> errors() const;

  /// The sources and assets to watch, found or missing, as the resolver knows them.
  const std::vector<std::string>& paths() const;
  /// Says that one of `paths` may have changed. The work starts at once, on the jobs.
  void changed(std::string_view path);
  /// For the time between frames: sleeps, but starts a save's pipelines as soon as it has compiled.
  /// Returns true, and early, if the next frame has a save to take in or to reject.
  bool idle_until(Clock::time_point deadline);
  /// Whether a change is still being compiled, prepared or waited for.
  bool saving() const;

  /// Adds definitions to the program, or runs statements between two frames. Either is a save like any other, so it
  /// takes effect whole or not at all, but its errors are only reported, and never stand in `errors`. The next call
  /// must wait for `FrameReport::accepted`.
  void type(Typed typed);

  /// The next frame, paused or not, is the first again. Only widget variables keep their values.
  void restart();
  /// For looking at the program's variables. It is null until a program has started, and changes with each save.
  vm::Machine* machine();
  const Environment& environment() const;

  /// For reading the canvas, and for an overlay's scripts, which must be destroyed before the sketch.
  sites::Executor& executor();
  /// It is off until it is enabled. Each call of `frame` is one of its frames.
  graph::Profiler& profiler();

 private:
  class Loop;
  explicit Sketch(std::unique_ptr<Loop> loop);

  std::unique_ptr<Loop> loop_;
};

}  // namespace limn::sketch
