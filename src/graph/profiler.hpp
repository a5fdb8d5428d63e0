#pragma once

#include <array>
#include <optional>

#include "engine/engine.hpp"
#include "graph/frame.hpp"
#include "graph/profile.hpp"

namespace limn::graph {

/// Counts and times a graph's passes, frame by frame. A profile is ready a few frames after its own, when the GPU has
/// finished: nothing waits for it. Once the frames are steady it allocates nothing.
///
///     profiler.enable(true);
///     profiler.begin_frame();
///     graph.submit();  // Any number of times.
///     profiler.end_frame();
///     if (const FrameProfile* profile = profiler.latest()) show(*profile);
class Profiler {
 public:
  /// In one frame. Further blocks count as part of the scope around them.
  static constexpr size_t max_scopes = 1024;
  static constexpr size_t max_visits = 4096;

  Profiler(const engine::Engine& engine, const Frame& declared)
      : engine_(engine), device_(engine.device()), declared_(declared) {}
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// From the next frame on.
  void enable(bool enabled) { enabled_ = enabled; }
  bool is_enabled() const { return enabled_; }
  /// The newest profile that is ready, or null. It lasts until the next frame begins.
  const FrameProfile* latest() const { return ready_ == 0 ? nullptr : &frames_[(ready_ - 1) % frames_.size()]; }
  /// Each profile once, in order, or null if no more are ready. Call it after every frame, or some are passed over.
  const FrameProfile* take();
  /// Between frames: waits for the GPU, so that every profile is ready.
  Result<> finish();

  /// Collects what is ready. Submissions outside a frame are in no profile.
  void begin_frame();
  void end_frame();

  // A pass belongs to the scopes that are open as it is declared. They stay open from frame to frame.
  void begin_scope(std::string_view name);
  void end_scope();
  void close_scopes();
  /// What is declared in the rest of the frame presents the picture or draws over it, and is in no scope.
  void begin_overlay();
  /// A site draws in the pass that was declared last. Its place tells it apart, and lasts as long as a label's.
  void note_site(std::string_view name, const Place& place) {
    if (open_) add_site(name, place);
  }

 private:
  friend class Graph;
  using Clock = std::chrono::steady_clock;

  struct OpenScope {
    std::string name;
    uint32_t index = none;  ///< In the open frame. `none` if it has no room.
    Clock::time_point entered;
    Clock::duration waited_before{};
  };

  /// The GPU's times for the passes of one submission.
  struct Timing {
    rhi::Timer timer;
    uint32_t capacity = 0;
    uint64_t generation = 0;  ///< The engine's, as the timer was made.
    rhi::Serial serial = 0;
    uint64_t frame = 0;  ///< As `opened_` counts them.
    size_t first_pass = 0;
  };

  struct JoinedSite {
    uint32_t pass;
    std::string_view name;
    const Place* place;
  };

  /// What the open frame had before a submission, in case that fails.
  struct Before {
    size_t passes;
    size_t resources;
    rhi::WorkCounts logical;
    FrameProfile::Physical physical;
  };

  /// Returns whether to call `end_pass`.
  bool begin_submission(const Schedule& schedule, rhi::Encoder& encoder);
  void end_pass(uint32_t pass, rhi::Encoder& encoder);
  void end_submission(bool submitted);
  void forget_declarations() {
    scope_of_.clear();
    joined_.clear();
  }

  std::string_view keep(std::string_view text);
  void enter(size_t depth);
  void credit(const OpenScope& scope);
  void freeze_scopes();
  void add_site(std::string_view name, const Place& place);
  std::span<const ProfiledSite> keep_joined(uint32_t pass);
  PassTag tag_of(uint32_t pass, const rhi::WorkCounts& work);
  void count(const ProfiledPass& pass, bool drawn);
  Timing* next_timing(uint32_t stamps);
  void collect_timings();
  void collect_frames();

  const engine::Engine& engine_;
  rhi::Device& device_;
  const Frame& declared_;
  bool enabled_ = false;
  uint64_t next_number_ = 0;

  // Two rings. Each is longer than the GPU can be behind, and is gone through in turn so that all of it warms up.
  std::array<FrameProfile, 8> frames_;
  uint64_t opened_ = 0;
  uint64_t ready_ = 0;
  uint64_t taken_ = 0;
  std::array<Timing, 6> timings_;
  uint64_t timings_begun_ = 0;
  uint64_t timings_read_ = 0;
  uint32_t refused_capacity_ = UINT32_MAX;  ///< Asking again would allocate an error in every frame.

  FrameProfile* open_ = nullptr;
  Clock::duration waited_before_{};
  std::vector<OpenScope> scopes_;  ///< Those past `depth_` only keep their memory.
  size_t depth_ = 0;
  uint32_t innermost_ = none;
  std::vector<uint32_t> scope_of_;  ///< By declared pass, up to the last change of scope.
  std::vector<JoinedSite> joined_;  ///< In order of their passes.
  bool in_overlay_ = false;
  bool presented_ = false;

  std::optional<Before> before_;  ///< Set during a submission.
  Timing* timing_ = nullptr;
  rhi::WorkCounts work_before_pass_;
};

}  // namespace limn::graph
