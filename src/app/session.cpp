#include "app/session.hpp"

#include <cstdio>
#include <filesystem>

#include "app/signals.hpp"
#include "app/viewer.hpp"
#include "assets/pack.hpp"
#include "base/fail.hpp"
#include "compiler/toys/toys.hpp"

namespace limn::app {

Result<EntryFile> EntryFile::open(const SessionOptions& options) {
  const std::string& path = options.file;
  const std::filesystem::path whole(path);
  EntryFile file{whole.parent_path().string(), whole.filename().string()};
  if (is_model(path)) {
    if (options.model.pipeline != "forward") {
      return fail("bad-call", "there is no {} pipeline in this release; use --pipeline forward",
                  options.model.pipeline);
    }
    ModelOptions model = options.model;
    if (!model.environment.empty()) {
      LIMN_TRY(FileResolver("").read(model.environment));
      model.environment = std::filesystem::absolute(model.environment);
    }
    file.viewer = write_viewer(file.name, model, options.background);
  } else if (whole.extension() != ".limn" && !assets::is_pack(path) && !toys::is_toy(path)) {
    return fail("unknown-file-kind",
                "cannot open '{}': its name must end in .limn, .limnpack, .glsl, .frag, .fs, .json, .gltf or .glb",
                path);
  }
  LIMN_TRY(check_standard_folder(path, options.standard_folder));
  LIMN_LET(const std::string bytes, FileResolver(file.folder).read(file.name));
  file.is_toy =
      toys::is_toy(assets::is_pack(path) ? assets::decode_pack(bytes, path).value_or(assets::Pack()).entry : path);
  if (!file.is_toy && (options.toy.stand_ins || options.toy.has_channels()))
    return fail("bad-call", "--channel and --stand-ins are for a Shadertoy, glslViewer or ISF file");
  return file;
}

Result<> check_standard_folder(const std::string& file, const std::string& folder) {
  if (folder.empty() || !assets::is_pack(file)) return {};
  return fail("bad-call", "--std is for sources, and the pack '{}' reads none but its own", file);
}

sketch::SketchOptions plain_console() {
  const auto on_print = [](std::string_view lines) {
    std::fwrite(lines.data(), 1, lines.size(), stdout);
    std::fflush(stdout);
  };
  return {.interrupt = &stop_requested(), .on_print = on_print, .on_diagnostic = report};
}

Result<std::unique_ptr<Session>> Session::create(const EntryFile& file, const SessionOptions& options, bool offline,
                                                 rhi::Window* window, sketch::SketchOptions console) {
  auto session = std::make_unique<Session>(file, window != nullptr);
  const auto on_message = [&spoke = session->layer_spoke_](std::string_view message) {
    spoke = true;
    report(fail_system("validation", "{}", message).value());
  };
  LIMN_LET(session->device_, rhi::Device::create({.backend = options.backend,
                                                  // A render submits a frame, and then its picture.
                                                  .frames_in_flight = offline ? 4U : 2U,
                                                  .jobs = &session->jobs_,
                                                  .validate = options.validate,
                                                  .on_message = on_message,
                                                  .cache_folder = rhi::user_cache_folder(),
                                                  .window = window}));
  console.entry = file.viewer.empty() ? file.name : viewer_entry;
  console.on_diagnostic = [tell = std::move(console.on_diagnostic)](Diagnostic diagnostic) {
    if (diagnostic.place.file == viewer_entry) diagnostic.place = {};  // Nobody wrote that, or can mend it.
    tell(diagnostic);
  };
  console.standard_folder = options.standard_folder;
  console.media = &session->media_;
  console.offline = offline;
  console.kernels_on_vm = options.compute == "vm";
  std::error_code unknown;
  console.toy = options.toy;
  console.toy.folder = std::filesystem::current_path(unknown);
  (file.is_toy ? console.toy.settings : console.settings) = options.settings;
  console.time_limit = std::chrono::duration<double>(options.time_limit);
  console.loop_budget = options.loop_budget;
  LIMN_LET(session->sketch_,
           sketch::Sketch::create(*session->device_, session->inputs_, session->jobs_, std::move(console)));
  return session;
}

Status Session::status() const {
  if (sketch_->errors().empty()) return device_status();
  const Diagnostic& error = sketch_->errors().front();
  return shows_model_ && error.id == "unknown-animation" ? Status::bad_call : status_of(error);
}

}  // namespace limn::app
