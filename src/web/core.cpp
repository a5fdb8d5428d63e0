// The WASM core: one sketch on the page's canvas. `web/src/wasm/core.ts` makes the calls at the end of this file.

#include <emscripten/em_macros.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/parts.hpp"
#include "rhi/browser/canvas.hpp"
#include "sketch/settings.hpp"
#include "sketch/sketch.hpp"
#include "vm/machine.hpp"
#include "web/imports.hpp"
#include "web/page.hpp"
#include "web/parcels.hpp"

namespace limn::web {
namespace {

/// A browser tells of a finished submission a frame or so late.
constexpr uint32_t frames_in_flight = 3;

class Core {
 public:
  Result<> open_device() {
    const auto backend = parts.webgpu ? rhi::BackendKind::webgpu : rhi::BackendKind::gles;
    LIMN_LET(device_,
             rhi::Device::create(
                 {.backend = backend, .frames_in_flight = frames_in_flight, .jobs = &jobs_, .window = &canvas_}));
    LIMN_LET(surface_, rhi::Surface::create(*device_, canvas_));
    return {};
  }

  Result<> start(ParcelReader parcel) {
    sketch::SketchOptions options{.entry = std::string(parcel.text()),
                                  .time_limit = std::chrono::seconds(3),
                                  .media = parcel.flag() ? &media_ : nullptr,
                                  .panel = parcel.flag() ? &panel_.emplace() : nullptr};
    const bool traces = parcel.flag();
    options.settings.resize(parcel.word());
    for (std::string& setting : options.settings) setting = parcel.text();
    options.on_print = [](std::string_view lines) { limn_page_print(lines.data(), lines.size()); };
    options.on_diagnostic = [this](const Diagnostic& diagnostic) {
      write_diagnostic(outbox_.clear(), diagnostic);
      limn_page_report(outbox_.data());
      errors_changed_ = true;
    };
    LIMN_LET(sketch_, sketch::Sketch::create(*device_, files_, jobs_, std::move(options)));
    if (traces) sketch_->executor().tracer = std::bind_front(&Core::trace, this);
    return {};
  }

  Result<> frame(double step, ParcelReader parcel) {
    input_.step = step;
    input_.paused = parcel.flag();
    read_input(parcel, input_);
    if (panel_) {
      read_edits(parcel, panel_->variables);
      read_edits(parcel, panel_->calls);
    }
    Result<> shown = show();
    // The surface may be the first to meet a loss, and it is the sketch that recovers.
    if (!shown && device_->lost()) shown = sketch_->frame(input_).map([](sketch::FrameReport) {});
    show_errors();
    if (panel_) {
      write_controls(outbox_.clear(), panel_->variables);
      write_controls(outbox_, panel_->calls);
      limn_page_showControls(outbox_.data());
    }
    return device_->lost() ? Result<>() : shown;
  }

  void changed(std::string_view path) { sketch_->changed(path); }

  Result<> set(std::string_view setting) {
    LIMN_LET(vm::Machine* const machine, started());
    LIMN_LET(const sketch::Setting parsed, sketch::parse_setting(machine->program(), setting));
    std::ranges::copy(parsed.value, machine->variable(machine->program().variables[parsed.variable]).begin());
    return {};
  }

  /// Answers with the variable.
  Result<const uint32_t*> get(std::string_view name) {
    LIMN_LET(vm::Machine* const machine, started());
    LIMN_LET(const Variable* variable, sketch::find_widget(machine->program(), name));
    const Widget& widget = variable->widget.value();
    return outbox_.clear().put(true, widget.kind, widget.integer).list(machine->variable(*variable)).data();
  }

  /// A parcel that says whether all went well, and if not, why.
  const uint32_t* answer(const Result<>& result) {
    outbox_.clear().put(result.has_value());
    if (!result) write_diagnostic(outbox_, result.error());
    return outbox_.data();
  }

  std::vector<uint32_t> inbox;

 private:
  Result<> show() {
    LIMN_LET(const std::optional<rhi::SurfaceTexture> texture, surface_->acquire(input_.size));
    LIMN_TRY(sketch_->frame(input_, texture ? &*texture : nullptr));
    return surface_->present();
  }

  void show_errors() {
    const std::span<const Diagnostic> errors = sketch_->errors();
    if (!std::exchange(errors_changed_, false) && errors.size() == errors_shown_) return;
    errors_shown_ = errors.size();
    outbox_.clear().list(errors, [&](const Diagnostic& error) { write_diagnostic(outbox_, error); });
    limn_page_showErrors(outbox_.data());
  }

  Result<vm::Machine*> started() {
    if (vm::Machine* machine = sketch_->machine()) return machine;
    return fail("not-running", "the program has not started, so it has no variables");
  }

  void trace(Primitive primitive, const Word* arguments) {
    const PrimitiveInfo& info = primitive_info(primitive);
    const uint32_t words = info.argument_words == PrimitiveInfo::any ? 0 : info.argument_words;
    limn_page_trace(outbox_.clear().put(info.name).list(std::span(arguments, words)).data());
  }

  PageFiles files_;
  PageMedia media_;
  std::optional<sketch::Panel> panel_;
  Jobs jobs_{0};
  rhi::browser::Canvas canvas_{false};
  std::unique_ptr<rhi::Device> device_;
  std::unique_ptr<rhi::Surface> surface_;
  std::unique_ptr<sketch::Sketch> sketch_;
  sketch::Input input_;
  ParcelWriter outbox_;
  size_t errors_shown_ = 0;
  bool errors_changed_ = false;
};

/// It is never destroyed: the page drops the device and the whole module instead.
Core& core() {
  static Core* const one = new Core();
  return *one;
}

ParcelReader inbox() { return ParcelReader(core().inbox.data()); }

}  // namespace

// The page puts each call's parcel in the inbox. What gives a pointer gives a `Core::answer`.
extern "C" {

EMSCRIPTEN_KEEPALIVE uint32_t* limn_inbox(size_t words) {
  core().inbox.resize(words);
  return core().inbox.data();
}

EMSCRIPTEN_KEEPALIVE const uint32_t* limn_open() { return core().answer(core().open_device()); }
EMSCRIPTEN_KEEPALIVE const uint32_t* limn_start() { return core().answer(core().start(inbox())); }
EMSCRIPTEN_KEEPALIVE const uint32_t* limn_frame(double step) { return core().answer(core().frame(step, inbox())); }
EMSCRIPTEN_KEEPALIVE const uint32_t* limn_set() { return core().answer(core().set(inbox().text())); }
EMSCRIPTEN_KEEPALIVE void limn_changed() { core().changed(inbox().text()); }

EMSCRIPTEN_KEEPALIVE const uint32_t* limn_get() {
  Result<const uint32_t*> found = core().get(inbox().text());
  return found ? *found : core().answer(Failure(std::move(found.error())));
}
}

}  // namespace limn::web
