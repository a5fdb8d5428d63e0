#include "app/pictures.hpp"
#include "app/session.hpp"
#include "app/signals.hpp"
#include "base/fail.hpp"
#include "base/files.hpp"

namespace limn::app {
namespace {

Result<std::string> encode_canvas(sites::Executor& executor, PictureFormat format) {
  if (format == PictureFormat::png) {
    LIMN_LET(const std::vector<uint8_t> pixels, executor.read_encoded_canvas());
    return encode_png(pixels, executor.canvas_size());
  }
  LIMN_LET(const std::vector<float> pixels, executor.read_linear_canvas());
  return encode_exr(pixels, executor.canvas_size());
}

}  // namespace

Result<Status> render(const RenderOptions& options) {
  LIMN_LET(const OutputName output, OutputName::parse(options.output));
  LIMN_LET(const EntryFile file, EntryFile::open(options.session.file));
  catch_stop_signals();
  // A folder that cannot be written to should not cost a whole render.
  LIMN_TRY(StagedFiles().write(output.path(0), {}));
  LIMN_LET(const auto session, Session::create(file, options.session, true));

  StagedFiles files;
  sketch::Input input{.step = 1 / options.fps, .size = options.session.size};
  for (uint32_t frame = 0; frame < options.frames; ++frame) {
    LIMN_TRY(session->sketch().frame(input));

    if (session->status() == Status::ok && (output.numbered() || frame + 1 == options.frames)) {
      LIMN_LET(const std::string bytes, encode_canvas(session->sketch().executor(), output.format()));
      LIMN_TRY(files.write(output.path(frame), bytes));
    }
    if (stop_requested()) return fail_system("interrupted", "the render was interrupted, and wrote nothing");
    if (session->status() != Status::ok) return session->status();
  }
  LIMN_TRY(files.commit());
  return Status::ok;
}

}  // namespace limn::app
