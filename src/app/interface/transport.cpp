#include "app/interface/transport.hpp"

#include <cstdio>
#include <filesystem>

#include "app/interface/text.hpp"
#include "app/pictures.hpp"
#include "base/fail.hpp"
#include "base/files.hpp"

namespace limn::app {
namespace {

bool button(const char* label, const char* key) {
  const bool clicked = ImGui::Button(label, {85, 0});
  if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", key);
  return clicked;
}

}  // namespace

Transport::Transport(sketch::Sketch& sketch, const EntryFile& file)
    : sketch_(sketch),
      stem_(std::filesystem::path(file.folder) / std::filesystem::path(file.name.empty() ? "limn" : file.name).stem()) {
}

void Transport::step() {
  step_ = paused;  // The first only pauses, so that no frame goes by unseen.
  paused = true;
}

void Transport::restart() {
  sketch_.restart();
  ++restarts_;
}

void Transport::read_keys(const sketch::Input& input) {
  if (input.pressed("f5")) restart();
  paused ^= input.pressed("f6");
  if (input.pressed("f7")) step();
  screenshot_ |= input.pressed("f12");
}

void Transport::show_buttons() {
  paused ^= button(paused ? "Resume###pause" : "Pause###pause", "F6");
  ImGui::SameLine();
  if (button("Step", "F7")) step();
  ImGui::SameLine();
  if (button("Restart", "F5")) restart();
  ImGui::SameLine();
  screenshot_ |= button("Screenshot", "F12");
  const Environment& environment = sketch_.environment();
  Line("frame {}   {:.2f} s", std::max(environment.frame - 1, 0), environment.time).show();
  if (notice_.empty()) return;
  ImGui::SameLine(0, 16);
  ImGui::TextDisabled("%s", notice_.c_str());
}

/// Under the first number that no file has.
Result<std::string> Transport::save(std::string_view png) const {
  std::string path;
  std::error_code unreadable;
  for (int number = 1; path.empty() || std::filesystem::exists(path, unreadable); ++number) {
    path = fmt::format("{}-{:03}.png", stem_, number);
  }
  StagedFiles files;
  LIMN_TRY(files.write(path, png));
  LIMN_TRY(files.commit());
  return path;
}

Result<> Transport::end_frame() {
  if (!std::exchange(screenshot_, false)) return {};
  LIMN_LET(const std::vector<uint8_t> pixels, sketch_.executor().read_encoded_canvas());
  LIMN_LET(const std::string png, encode_png(pixels, sketch_.executor().canvas_size()));
  // A folder that cannot be written to is no reason to end the program.
  if (const Result<std::string> path = save(png)) {
    std::fputs(fmt::format("wrote {}\n", *path).c_str(), stderr);
    notice_ = "wrote " + std::filesystem::path(*path).filename().string();
  } else {
    report(path.error());
    notice_ = path.error().message;
  }
  return {};
}

}  // namespace limn::app
