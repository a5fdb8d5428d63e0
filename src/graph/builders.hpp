#pragma once

#include <concepts>
#include <optional>

#include "graph/commands.hpp"
#include "graph/frame.hpp"
#include "graph/preparer.hpp"

namespace limn::graph {

/// How a pass starts on an attachment: with what it holds, or cleared.
template <class Value>
using Load = std::optional<Value>;
inline constexpr std::nullopt_t keep = std::nullopt;

/// Declares what one pass uses, until the next pass is added. A write gives the new version.
class PassBuilder {
 public:
  PassBuilder(Frame& frame, Label label, bool raster)
      : frame_(frame), frame_id_(frame.id), pass_(frame.add_pass(label, raster)) {}

  void sample(Texture texture) { read(texture, rhi::Usage::sampled); }
  /// `usage` is among `storage_read`, `vertex`, `index`, `indirect` and `copy_source`; for a texture, `copy_source`.
  void read(Version resource, rhi::Usage usage) { access(resource, usage, Mode::read, Role::other); }
  /// `usage` is `storage` or `copy_target`.
  template <std::derived_from<Version> Resource>
  Resource write(Resource resource, rhi::Usage usage, Mode mode = Mode::modify) {
    return {access(resource, usage, mode == Mode::overwrite ? mode : Mode::modify, Role::other)};
  }

  /// For an order that no resource shows.
  void after(const PassBuilder& earlier);
  /// The pass runs, and its inputs live until it has, even if nothing needs what it writes.
  void has_side_effects() {
    if (open()) frame_.outline.passes[pass_].side_effects = 1;
  }

  /// Fails the frame, in this pass's name.
  void refuse(Failure failure);

 protected:
  [[gnu::always_inline]] Version access(Version version, rhi::Usage usage, Mode mode, Role role) {
    if (!open()) return {};
    if (version.frame != frame_id_) [[unlikely]] {
      refuse_handle(version);
      return {};
    }
    const auto index = static_cast<uint32_t>(frame_.outline.accesses.size());
    frame_.outline.accesses.push_back({version.resource, version.writer, pass_, usage, mode, role});
    if (mode != Mode::read) frame_.resources[version.resource].last_writer = index;
    return {frame_id_, version.resource, index};
  }

  template <class Commands, class Prepare, class Execute>
  void set_work(Prepare prepare, Execute execute) {
    using Prepared = typename std::invoke_result_t<Prepare&, Preparer&>::value_type;
    static_assert(std::is_void_v<std::invoke_result_t<const Execute&, Commands&, const Prepared&>>);
    struct Object {
      Prepare prepare;
      Execute execute;
      Prepared prepared;
    };
    if (!open()) return;
    frame_.passes[pass_].work = {frame_.arena.make<Object>(std::move(prepare), std::move(execute)),
                                 [](void* address, Preparer& preparer) -> Result<> {
                                   auto& object = *static_cast<Object*>(address);
                                   LIMN_LET(object.prepared, object.prepare(preparer));
                                   return {};
                                 },
                                 [](const void* address, Execution& execution) {
                                   const auto& object = *static_cast<const Object*>(address);
                                   Commands commands(execution);
                                   object.execute(commands, object.prepared);
                                 }};
  }

  void add_clear(const Color& color) { frame_.clears.push_back(color); }

 private:
  bool open() {
    if (frame_.open_pass == pass_ && frame_.id == frame_id_) [[likely]] {
      return true;
    }
    refuse_closed();
    return false;
  }
  [[gnu::cold]] void refuse_closed();
  [[gnu::cold]] void refuse_handle(Version version);

  Frame& frame_;
  uint32_t frame_id_;
  uint32_t pass_;
};

/// A pass with work in two parts. `prepare(Preparer&)` gives a `Result` of all that `execute(Commands&, prepared)` will
/// use. Both are kept in the frame's arena, so they can own nothing.
template <class Commands>
class WorkingPass : public PassBuilder {
 public:
  WorkingPass(Frame& frame, Label label) : PassBuilder(frame, label, std::is_same_v<Commands, RasterCommands>) {}

  template <std::invocable<Preparer&> Prepare, class Execute>
  void run(Prepare prepare, Execute execute) {
    set_work<Commands>(std::move(prepare), std::move(execute));
  }
};

using ComputePass = WorkingPass<ComputeCommands>;
using CopyPass = WorkingPass<CopyCommands>;

/// Draws into attachments. With no work it only clears and resolves them.
class ScenePass : public WorkingPass<RasterCommands> {
 public:
  using WorkingPass::WorkingPass;

  /// The attachments take the fragment stage's locations in the order of these calls.
  Texture color(Texture target, const Load<Color>& load) { return attach(target, load, Role::color); }
  /// As `color`, and averages the samples into `resolved`, which becomes its new version.
  Texture color(Texture target, const Load<Color>& load, Texture& resolved) {
    const Texture written = color(target, load);
    resolved = {access(resolved, rhi::Usage::attachment, Mode::overwrite, Role::resolve)};
    return written;
  }
  Texture depth(Texture target, Load<float> load) {
    return attach(target, load ? Load<Color>({*load}) : keep, Role::depth);
  }
  /// Tests against the depth without writing it, so the pass may sample it too.
  void read_only_depth(Texture target) { access(target, rhi::Usage::depth_read, Mode::read, Role::depth); }

 private:
  Texture attach(Texture target, const Load<Color>& load, Role role) {
    if (load) add_clear(*load);
    return {access(target, rhi::Usage::attachment, load ? Mode::overwrite : Mode::modify, role)};
  }
};

}  // namespace limn::graph
