// Times a save from the write of the file to the end of the first frame with the new shader, beside the driver's own
// time to build such a shader. Usage: save_bench [SAVES]

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <random>
#include <thread>

#include "compiler/compiler.hpp"
#include "sites/script.hpp"
#include "sketch/sketch.hpp"
#include "watch/watcher.hpp"

namespace {

using namespace limn;
using namespace std::chrono_literals;
using sketch::Clock;

constexpr Clock::duration frame_period = 16667us;
constexpr const char* entry = "main.limn";

/// `SEED` makes each shader one that no cache has seen, and the top left pixel shows `MARK`.
constexpr std::string_view shader = R"(
fn scene(p: vec3f) -> f32 {
  let ring = length(vec2f(length(p.xz) - 1.0, p.y)) - 0.3;
  return min(ring + SEED * 0.05 * sin(9 * p.x + env.time), p.y + 0.8);
}

fn normal_at(p: vec3f) -> vec3f {
  let e = vec2f(0.001, 0);
  return normalize(vec3f(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

fn frame() {
  shade (p) {
    if (p.xy.x + p.xy.y == 0) { return vec3f(MARK); }
    let ray = normalize(vec3f(p.uv.x - 0.5, 0.2 - p.uv.y, -1));
    var at = vec3f(0, 1, 4);
    for (i in 0..8) { at += ray * scene(at); }
    return vec3f(1, 0.6, 0.3) * max(dot(normal_at(at), vec3f(0.6, 0.7, 0.4)), 0.05);
  }
}
)";

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(to_string(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

double milliseconds(Clock::duration time) { return std::chrono::duration<double, std::milli>(time).count(); }

double time_of(FunctionRef<void()> work) {
  const Clock::time_point start = Clock::now();
  work();
  return milliseconds(Clock::now() - start);
}

std::string unseen_shader(int mark) {
  std::random_device entropy;
  std::string text(shader);
  text.replace(text.find("SEED"), 4, fmt::format("{:.7f}", std::uniform_real_distribution(0.5, 1.0)(entropy)));
  return text.replace(text.find("MARK"), 4, std::to_string(mark));
}

/// Prints a row and returns its median.
double report(std::string_view name, std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto at = [&](size_t percent) { return samples[(samples.size() - 1) * percent / 100]; };
  fmt::print("{:<52}{:8.2f}{:8.2f}{:8.2f}\n", name, at(50), at(10), at(90));
  return at(50);
}

/// Drives the engine with no sketch around it. Some drivers put off most of a build until the first draw, so what that
/// frame takes beyond the next counts too.
class DriverTimes {
 public:
  DriverTimes(rhi::Device& device, rhi::Extent size) : engine_(device), size_(size) {}

  void add_sample() {
    files_.set(entry, unseen_shader(0));
    std::shared_ptr<const Program> program;
    compiles.push_back(time_of([&] { program = compiler_.compile(files_, entry).program; }));
    if (!program) throw std::runtime_error("the shader does not compile\n");
    auto script = std::make_unique<sites::Script>(*executor_, program);
    const double first = time_of([&] { run_frame(*script); });
    frames.push_back(time_of([&] { run_frame(*script); }));
    builds.push_back(first - frames.back());
  }

  std::vector<double> compiles;
  std::vector<double> builds;
  std::vector<double> frames;

 private:
  void run_frame(sites::Script& script) {
    must(executor_->begin_frame(size_));
    for (const Variable& variable : script.program().variables)
      must(script.machine().call(variable.initializer.function));
    must(script.machine().call(*script.program().find_export("frame")));
    must(executor_->submit());
    must(engine_.device().wait(engine_.device().submitted()));
  }

  engine::Engine engine_;
  rhi::Extent size_;
  std::unique_ptr<sites::Executor> executor_ = must(sites::Executor::create(engine_, {size_}));
  MemoryResolver files_;
  Compiler compiler_;
};

/// How an embedder spends the time between frames.
enum class Pacing : uint8_t {
  idle,    ///< In `Sketch::idle_until`.
  asleep,  ///< Blocked until the next tick, as when waiting for a display.
};

/// A sketch that runs at 60 Hz while another thread saves it, at random times within a frame.
class Session {
 public:
  Session(rhi::Device& device, Jobs& jobs, const std::string& folder, rhi::Extent size, Pacing pacing)
      : device_(device), files_(folder), pacing_(pacing), input_{.size = size} {
    write(unseen_shader(mark_));
    sketch_ = must(sketch::Sketch::create(device, files_, jobs, {.entry = entry}));
    watcher_ = must(watch::Watcher::create(folder, [this](std::string_view path) { sketch_->changed(path); }));
    add_quiet_frames(10);
    frames_ = dropped_ = 0;
    longest_submit_ = longest_wait_ = 0;
  }

  void add_sample() {
    const std::string text = unseen_shader(++mark_);
    next_tick_ = Clock::now() + frame_period;
    const Clock::time_point when = next_tick_ + frame_period * std::uniform_int_distribution(0, 999)(random_) / 1000;
    std::future<Clock::time_point> written = std::async(std::launch::async, [&] {
      std::this_thread::sleep_until(when);
      const Clock::time_point start = Clock::now();
      write(text);
      return start;
    });
    while (!run_frame()) continue;
    latencies.push_back(milliseconds(Clock::now() - written.get()));
    if (device_.adapter().backend == rhi::BackendKind::null) return;
    if (must(sketch_->executor().read_linear_canvas()).front() != static_cast<float>(mark_)) {
      throw std::runtime_error("the frame does not show the new shader\n");
    }
  }

  /// Frames with no save in them, to show what the machine drops by itself.
  void add_quiet_frames(int count) {
    next_tick_ = Clock::now() + frame_period;
    for (int i = 0; i < count; ++i) run_frame();
  }

  void report_frames(std::string_view name) const {
    fmt::print("{}: {} of {} frames dropped; the longest took {:.2f} ms to submit and {:.2f} ms more on the GPU\n",
               name, dropped_, frames_, longest_submit_, longest_wait_);
  }

  std::vector<double> latencies;

 private:
  void write(const std::string& text) const { std::ofstream(files_.display_name(entry)) << text; }

  /// Returns, once the GPU has finished it, whether the frame was the first of a save.
  bool run_frame() {
    if (pacing_ == Pacing::asleep) std::this_thread::sleep_until(next_tick_);
    const bool early = pacing_ == Pacing::idle && sketch_->idle_until(next_tick_);
    sketch::FrameReport frame;
    const double submit = time_of([&] { frame = must(sketch_->frame(input_)); });
    const double wait = time_of([&] { must(device_.wait(device_.submitted())); });
    if (submit + wait > longest_submit_ + longest_wait_)
      std::tie(longest_submit_, longest_wait_) = std::pair(submit, wait);
    ++frames_;
    if (!sketch_->errors().empty()) throw std::runtime_error(to_string(sketch_->errors().front()));
    if (frame.paths_changed) watcher_->watch(sketch_->paths());
    for (; next_tick_ + frame_period < Clock::now(); next_tick_ += frame_period) ++dropped_;
    if (!early) next_tick_ += frame_period;
    return frame.reloaded;
  }

  rhi::Device& device_;
  FileResolver files_;
  Pacing pacing_;
  sketch::Input input_;
  std::unique_ptr<sketch::Sketch> sketch_;
  std::unique_ptr<watch::Watcher> watcher_;
  std::mt19937 random_{1};
  Clock::time_point next_tick_ = Clock::now();
  int mark_ = 0;
  int frames_ = 0;
  int dropped_ = 0;  ///< Periods between two ticks in which no frame was finished.
  double longest_submit_ = 0;
  double longest_wait_ = 0;
};

void run(rhi::BackendKind backend, int saves, const std::string& folder) {
  Jobs jobs;
  const std::unique_ptr<rhi::Device> device = must(rhi::Device::create({.backend = backend, .jobs = &jobs}));
  const bool software = device->adapter().kind == rhi::AdapterKind::software;
  const rhi::Extent size = software ? rhi::Extent{64, 64} : rhi::Extent{1920, 1080};
  fmt::print("{}, {}x{}, {} saves\n", device->adapter().name, size.width, size.height, saves);

  for (const char* name : {"/idle", "/asleep", "/quiet"}) std::filesystem::create_directory(folder + name);
  DriverTimes driver(*device, size);
  Session idle(*device, jobs, folder + "/idle", size, Pacing::idle);
  Session asleep(*device, jobs, folder + "/asleep", size, Pacing::asleep);
  Session quiet(*device, jobs, folder + "/quiet", size, Pacing::asleep);
  for (int i = 0; i < saves; ++i) {
    driver.add_sample();
    idle.add_sample();
    asleep.add_sample();
    quiet.add_quiet_frames(4);
  }

  fmt::print("{:<52}{:>8}{:>8}{:>8}\n", "milliseconds", "median", "10%", "90%");
  report("compile, source to SPIR-V", driver.compiles);
  const double build = report("the driver's build", driver.builds);
  const double frame = report("the work of one frame", driver.frames);
  const double early = report("save to pixels, idle between frames", idle.latencies);
  const double ticked = report("save to pixels, frames only on 60 Hz ticks", asleep.latencies);
  fmt::print("idle: {:+.2f} ms beyond the build and one frame's work\n", early - build - frame);
  fmt::print("ticks: {:+.2f} ms beyond the build and one 60 Hz frame\n", ticked - build - milliseconds(frame_period));
  idle.report_frames("idle");
  asleep.report_frames("ticks");
  quiet.report_frames("with no saves");
}

}  // namespace

int main(int argc, char** argv) {
  std::string folder = (std::filesystem::temp_directory_path() / "limn-save-XXXXXX").string();
  if (!mkdtemp(folder.data())) return EXIT_FAILURE;
  int status = EXIT_SUCCESS;
  try {
    const int saves = std::clamp(argc > 1 ? std::atoi(argv[1]) : 60, 1, 2000);
    run(rhi::BackendKind::vulkan, saves, folder);
    fmt::print("\nLimn's own share, with no driver:\n");
    run(rhi::BackendKind::null, saves, folder);
  } catch (const std::runtime_error& error) {
    std::fputs(error.what(), stderr);
    status = EXIT_FAILURE;
  }
  std::filesystem::remove_all(folder);
  return status;
}
