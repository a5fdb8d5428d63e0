#include "app/media/output.hpp"
#include "app/media/progress.hpp"
#include "app/session.hpp"
#include "app/signals.hpp"
#include "app/viewer.hpp"
#include "base/fail.hpp"
#include "sites/presenter.hpp"
#include "sites/recorder.hpp"

namespace limn::app {
namespace {

/// The frames before `end` run, and those from `first` on are written.
struct Frames {
  uint32_t first;
  uint32_t end;
};

Result<Frames> choose_frames(const RenderOptions& options, const OutputName& name) {
  const FrameRange& range = options.range;
  const uint32_t count = options.frames.value_or(range.end.value_or(1));
  const uint32_t end = range.end.value_or(count);
  if (end > count || range.first >= end) {
    return fail("bad-call", "--range reaches frame {}, and with --frames {} the last is {}",
                std::max(range.first, end - 1), count, count - 1);
  }
  return Frames{name.numbered() || name.is_video() ? range.first : end - 1, end};
}

Result<> check_format(const RenderOptions& options, PictureFormat format) {
  const auto [width, height, layers] = options.session.size;
  const std::optional<Background>& background = options.session.background;
  const bool transparent = background && background->transparent;
  if (format == PictureFormat::mp4 && (width | height) % 2 != 0) {
    return fail("bad-call", "an MP4 cannot be {}x{}, since players need even sides; use --size {}x{}, or write a .webm",
                width, height, width + width % 2, height + height % 2);
  }
  if (format == PictureFormat::mp4 && transparent) {
    return fail("bad-call", "an MP4 cannot be transparent; write a .webm, a .gif or .png files");
  }
  if (format == PictureFormat::webm && options.fps > 1000) {
    return fail("bad-call", "a WebM counts in milliseconds, so --fps can be at most 1000");
  }
  if (format == PictureFormat::exr && background && !transparent && !is_model(options.session.file)) {
    return fail("bad-call", "an EXR holds the canvas as it is, alpha and all, so it takes no background");
  }
  if (format == PictureFormat::gif && options.fps > max_gif_fps) {
    Diagnostic warning =
        fail("gif-too-fast",
             "a GIF shows at most {0} frames a second, so this one will play slower; use --fps {0} or less",
             max_gif_fps)
            .value();
    warning.severity = Severity::warning;
    report(warning);
  }
  return {};
}

Result<> check_interrupt() {
  if (stop_requested()) return fail_system("interrupted", "the render was interrupted, and wrote nothing");
  return {};
}

sketch::SketchOptions console_around(ProgressBar& bar) {
  sketch::SketchOptions console = plain_console();
  const auto after_clearing = [&bar](auto write) {
    return [&bar, write = std::move(write)](const auto& text) {
      bar.clear();
      write(text);
    };
  };
  console.on_print = after_clearing(console.on_print);
  console.on_diagnostic = after_clearing(console.on_diagnostic);
  return console;
}

/// Takes pictures from the GPU to the output, one frame late, so that the GPU has the next to work on meanwhile.
class Courier {
 public:
  /// With no background, pictures are the canvas as it is.
  Courier(sites::Executor& executor, Output& output, std::optional<Background> background)
      : executor_(executor),
        presenter_(executor, executor.store(), executor.graph()),
        output_(output),
        background_(background) {}

  /// For between frames.
  Result<> send(uint32_t frame) {
    LIMN_LET(const graph::Texture source, picture());
    const Parcel parcel{frame, add_readback(executor_.graph(), {"read picture"}, source)};
    LIMN_TRY(executor_.submit());
    LIMN_TRY(deliver());
    on_its_way_ = parcel;
    return {};
  }

  Result<> deliver() {
    const std::optional<Parcel> parcel = std::exchange(on_its_way_, std::nullopt);
    if (!parcel) return {};
    return output_.add(parcel->frame, [&](std::span<std::byte> pixels) {
      return executor_.engine().readbacks().take(parcel->readback, pixels);
    });
  }

 private:
  struct Parcel {
    uint32_t frame;
    engine::ReadbackId readback;
  };

  Result<graph::Texture> picture() {
    if (!background_) return executor_.recorder().contents(*executor_.store().texture(executor_.picture()));
    const graph::Texture bytes = executor_.graph().create_texture(
        "picture", engine::texture_shape(executor_.canvas_size(), TextureFormat::rgba8unorm));
    LIMN_TRY(presenter_.present(bytes, background_->transparent, background_->color));
    return executor_.graph().latest(bytes);
  }

  sites::Executor& executor_;
  sites::Presenter presenter_;
  Output& output_;
  std::optional<Background> background_;
  std::optional<Parcel> on_its_way_;
};

}  // namespace

Result<Status> render(const RenderOptions& options) {
  LIMN_LET(const OutputName name, OutputName::parse(options.output));
  LIMN_LET(const Frames frames, choose_frames(options, name));
  LIMN_TRY(check_format(options, name.format()));
  LIMN_LET(const EntryFile file, EntryFile::open(options.session));
  catch_stop_signals();
  const Background background = options.session.background.value_or(Background());
  LIMN_LET(const auto output,
           Output::create({name, options.session.size, options.fps, background.transparent}, frames.first));
  ProgressBar bar;
  LIMN_LET(const auto session, Session::create(file, options.session, true, nullptr, console_around(bar)));
  Courier courier(session->sketch().executor(), *output,
                  name.format() == PictureFormat::exr ? std::nullopt : std::optional(background));

  sketch::Input input{.step = 1 / options.fps, .size = options.session.size};
  bar.begin("Rendering", frames.end);
  // Frames before the range run too, since those in it may be made from their state.
  for (uint32_t frame = 0; frame < frames.end; ++frame) {
    LIMN_TRY(session->sketch().frame(input));
    // Most inputs are known by now, and a refusal should not cost a whole render.
    if (frame == 0) LIMN_TRY(session->inputs().check_output(name.path(frames.first)));
    if (session->status() == Status::ok && frame >= frames.first) LIMN_TRY(courier.send(frame));
    LIMN_TRY(check_interrupt());
    if (session->status() != Status::ok) return session->status();
    bar.show(frame + 1);
  }
  LIMN_TRY(courier.deliver());
  if (session->status() != Status::ok) return session->status();
  for (uint32_t frame = frames.first; frame < (name.numbered() ? frames.end : frames.first + 1); ++frame) {
    LIMN_TRY(session->inputs().check_output(name.path(frame)));
  }

  bar.begin("Encoding", frames.end - frames.first);
  LIMN_TRY(output->finish([&](uint32_t done) {
    bar.show(done);
    return check_interrupt();
  }));
  return Status::ok;
}

}  // namespace limn::app
