#include "app/export/rehearsal.hpp"

#include <algorithm>

#include "app/signals.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

constexpr int frames = 8;
constexpr rhi::Extent size{640, 360};
constexpr std::chrono::milliseconds save_wait(5);

constexpr auto load_errors = std::to_array<std::string_view>(
    {"missing-file", "unreadable-file", "bad-image", "image-too-large", "bad-model", "empty-model", "model-too-large",
     "unsupported-model", "unsupported-extension", "unknown-animation"});

struct Silence final : sketch::MediaSource {
  Result<bool> take(double /*time*/, bool /*exact*/, sketch::MediaFrame& /*frame*/) override { return false; }
};

Diagnostic weigh(Diagnostic error) {
  if (std::ranges::count(load_errors, error.id) != 0) return error;
  error.severity = Severity::warning;
  error.notes.push_back({"this ended the run, on the null backend, that looks for the program's assets"});
  return error;
}

}  // namespace

std::unique_ptr<sketch::MediaSource> Rehearsal::NoMedia::open(const sketch::MediaRequest& /*request*/) {
  return std::make_unique<Silence>();
}

Result<std::unique_ptr<Rehearsal>> Rehearsal::create(Subject& subject, Jobs& jobs, double time_limit) {
  auto rehearsal = std::make_unique<Rehearsal>();
  LIMN_LET(rehearsal->device_, rhi::Device::create({.backend = rhi::BackendKind::null}));
  LIMN_LET(rehearsal->sketch_, sketch::Sketch::create(*rehearsal->device_, subject, jobs,
                                                      {.entry = subject.entry,
                                                       .offline = true,
                                                       .settings = subject.settings,
                                                       .toy = subject.toy,
                                                       .time_limit = std::chrono::duration<double>(time_limit),
                                                       .interrupt = &stop_requested(),
                                                       .patience = {},
                                                       .media = &rehearsal->media_}));
  return rehearsal;
}

std::vector<Diagnostic> Rehearsal::run() {
  paths_.clear();
  sketch::Input input{.size = size};
  for (int done = 0; done < frames && !stop_requested();) {
    if (sketch_->saving()) {
      sketch_->idle_until(sketch::Clock::now() + save_wait);
    } else {
      ++done;
    }
    if (Result<sketch::FrameReport> ran = sketch_->frame(input); !ran) return {weigh(std::move(ran.error()))};
    if (done != 0) paths_.insert(sketch_->paths().begin(), sketch_->paths().end());
  }
  std::vector<Diagnostic> errors;
  std::ranges::transform(sketch_->errors(), std::back_inserter(errors), weigh);
  return errors;
}

}  // namespace limn::app
