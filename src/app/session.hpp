#pragma once

#include <atomic>
#include <memory>

#include "app/commands.hpp"
#include "app/input_files.hpp"
#include "app/media/host.hpp"
#include "sketch/sketch.hpp"

namespace limn::app {

/// A file named on the command line. All that it uses is found from its folder.
struct EntryFile {
  /// Refuses a file that cannot be read, or whose kind we cannot open.
  static Result<EntryFile> open(const SessionOptions& options);

  std::string folder;
  std::string name;
  std::string viewer;   ///< For a model: the source of the sketch that shows it.
  bool is_toy = false;  ///< Or a pack of one.
};

Result<> check_standard_folder(const std::string& file, const std::string& folder);

/// Sends prints to standard output and diagnostics to standard error, and lets a stop signal interrupt the program.
sketch::SketchOptions plain_console();

/// A sketch on a device.
class Session {
 public:
  /// The window, if there is one, outlives the session. `console` has what the other options do not say.
  static Result<std::unique_ptr<Session>> create(const EntryFile& file, const SessionOptions& options, bool offline,
                                                 rhi::Window* window = nullptr,
                                                 sketch::SketchOptions console = plain_console());
  Session(const EntryFile& file, bool audible)
      : shows_model_(!file.viewer.empty()), inputs_(file.folder, file.viewer), media_({.audible = audible}) {}

  rhi::Device& device() { return *device_; }
  sketch::Sketch& sketch() { return *sketch_; }
  const InputFiles& inputs() const { return inputs_; }

  /// By what the validation layer has said.
  Status device_status() const { return layer_spoke_ ? Status::system_failed : Status::ok; }
  /// By that, and by the errors that stand.
  Status status() const;

 private:
  std::atomic<bool> layer_spoke_ = false;
  bool shows_model_;
  InputFiles inputs_;
  NativeMedia media_;
  Jobs jobs_;
  std::unique_ptr<rhi::Device> device_;
  std::unique_ptr<sketch::Sketch> sketch_;
};

}  // namespace limn::app
