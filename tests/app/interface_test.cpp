// What lies between the window and the sketch, with no window.

#include "app/interface/interface.hpp"

#include <gmock/gmock.h>
#include <imgui.h>
#include <imgui_internal.h>

#include "rhi/test_device.hpp"
#include "support/allocations.hpp"

namespace limn::app {
namespace {

using test::must;
using testing::HasSubstr;

class Interfaces : public testing::Test {
 protected:
  void start(const std::string& source) {
    files_.set("main.limn", source);
    const auto on_diagnostic = [](const Diagnostic& diagnostic) { ADD_FAILURE() << to_string(diagnostic); };
    sketch_ = must(sketch::Sketch::create(*device_, files_, jobs_,
                                          {.entry = "main.limn", .panel = &panel_, .on_diagnostic = on_diagnostic}));
    interface_.emplace(*sketch_, panel_, EntryFile{"", "main.limn"});
  }

  /// Returns how often they allocated.
  uint64_t frames(int count) {
    uint64_t allocations = 0;
    for (int i = 0; i < count; ++i) {
      rhi::SurfaceTexture surface{.format = TextureFormat::rgba8unorm, .size = input.size};
      surface.texture =
          must(device_->create_texture({"surface", surface.size, surface.format, rhi::Usage::attachment}));
      surface.view = must(device_->create_view({surface.texture}));
      allocations += test::count_allocations([&] { must(interface_->frame(input, &surface, 1)); });
      device_->destroy(surface.view);
      device_->destroy(surface.texture);
    }
    return allocations;
  }

  /// Runs a frame, and gives the text of its first window.
  std::string text() {
    ImGuiContextHook hook;
    hook.Type = ImGuiContextHookType_NewFramePost;
    hook.Callback = [](ImGuiContext*, ImGuiContextHook*) { ImGui::LogToClipboard(); };
    const ImGuiID id = ImGui::AddContextHook(ImGui::GetCurrentContext(), &hook);
    static std::string logged;
    ImGui::GetIO().SetClipboardTextFn = [](void*, const char* text) { logged = text; };
    frames(1);
    ImGui::RemoveContextHook(ImGui::GetCurrentContext(), id);
    return std::move(logged);
  }

  void click(sketch::Point at) {
    input.pointer = at;
    for (const bool down : {false, true, false}) {
      input.pointer_down = down;
      frames(2);
    }
  }

  sketch::Panel& panel() { return panel_; }
  bool editing() const { return interface_->editing(); }
  uint64_t draws() { return sketch_->executor().counts().draws; }

  sketch::Input input{.size = {800, 700}};

 private:
  test::TestDevice device_{rhi::BackendKind::null};
  MemoryResolver files_;
  Jobs jobs_{0};
  sketch::Panel panel_;
  std::unique_ptr<sketch::Sketch> sketch_;
  std::optional<Interface> interface_;
};

TEST_F(Interfaces, WidgetsPaintAndTheInspectorAllocateNothingInASteadyFrame) {
  start(R"(
    @slider(0, 4) var speed = 1.0;
    @color var tint = vec3f(1, 0, 0);
    let trails = [texture(), texture()];
    fn frame() {
      profile ("a block with a rather long name") { feedback (p in trails[0]) { return trails[0][p.xy] * speed; } }
      ui.label("This is frame {env.frame} of a good many");
      ui.choice("pick", 0, ["a", "b"]);
      ui.text("name", "some words that are not too short");
      ui.plot("time", env.time);
      paint.text("{env.time} s", vec2f(), tint);
    })");
  frames(300);
  EXPECT_EQ(frames(50), 0U);
  input.events.keys_pressed = {"F1"};
  EXPECT_GT(frames(100), 0U);
  EXPECT_EQ(frames(50), 0U);
}

TEST_F(Interfaces, DrawNothingUntilThereIsSomethingToShow) {
  start("fn frame() { if (env.key(\"a\")) { ui.label(\"held\"); } }");
  frames(3);
  EXPECT_EQ(draws(), 1U);  // Presenting.
  input.keys = input.events.keys_pressed = {"A"};
  frames(3);
  EXPECT_EQ(draws(), 2U);
  input.keys.clear();
  frames(3);
  EXPECT_EQ(draws(), 1U);
}

TEST_F(Interfaces, ShowLabelsWholeAndValuesTruly) {
  start(R"(
    @slider(0, 1000) var big = 0.25;
    @slider(0, 1000) var round = 512.3;
    fn frame() {
      ui.button("C## major");
      ui.heading("### Part");
      ui.choice("F#", 0, ["D## minor"]);
      ui.number("tiny", 0.00456);
      var long = "";
      for (i in 0..50) { long = "{long} word"; }
      ui.label(long);
    })");
  frames(5);
  const std::string shown = text();
  for (const char* part : {"major", "Part", "minor", "F#", " 0.25 ", " 512 ", " 0.00456 "}) {
    EXPECT_THAT(shown, HasSubstr(part));
  }
  EXPECT_EQ(ImGui::GetIO().Fonts->Fonts[0]->GetCharAdvance(0x200B), 0);
  EXPECT_LT(ImGui::FindWindowByName("Controls")->Size.x, 400);
}

TEST_F(Interfaces, KeepABrightColourWhenOnlyItsAlphaIsEdited) {
  start("@color var glow = vec4f(4, 2, 0.5, 0.5); fn frame() {}");
  frames(5);
  input.keys = {"control"};  // Selects the whole text.
  click({60, 48});
  input.keys.clear();
  input.events.text = "#FFFFBC00";
  frames(3);
  using Color = std::array<float, 4>;
  EXPECT_EQ(std::bit_cast<Color>(panel().variables.controls()[0].numbers.value), (Color{4, 2, 0.5F, 0}));
}

TEST_F(Interfaces, DoNotCountTheSearchForNansAsTheProgramsWork) {
  start("let t = texture(8, 8); fn frame() { shade (p in t) { return vec4f(1); } shade (p) { return t[vec2i()]; } }");
  input.events.keys_pressed = {"F1"};
  frames(20);
  const auto list_height = [] { return ImGui::FindWindowByName("Inspector")->ContentSize.y; };
  const float before = list_height();
  click({500, 96});
  frames(20);
  EXPECT_THAT(text(), testing::AllOf(HasSubstr("[x] Pause at"), HasSubstr("draws 2 ")));
  EXPECT_EQ(list_height(), before);
}

TEST_F(Interfaces, SurviveAnyValuesAndAnyPointerInAnyWindow) {
  start(R"(
    fn frame() {
      let nan = sqrt(-1 - env.time);
      for (x in [nan, 1 / (env.time - env.time), -3e38, 0.0]) {
        ui.slider("", x, x, -x, logarithmic: x == 0);
        ui.slider("##", i32(x), -2147483647, 2147483647, logarithmic: x == 0);
        ui.number("%s%n", vec4f(x), x);
        ui.color("c", vec4f(x));
        ui.progress("p", x);
        ui.plot("h", x, x, 1);
        ui.same_line();
        ui.plot("e", list<f32>());
        ui.choice("o", i32(x), list<string>());
      }
    })");
  input.events.keys_pressed = {"F1"};
  int editing_frames = 0;
  uint32_t seed = 1;
  const auto random = [&](uint32_t end) { return ((seed = seed * 1664525 + 1013904223) >> 8U) % end; };
  for (int i = 0; i < 1500; ++i) {
    if (i % 100 == 99)
      input.size = i % 300 == 99 ? rhi::Extent{1 + random(60), 1 + random(60)} : rhi::Extent{700, 1200};
    // Below the row of buttons, one of which writes a file.
    if (random(3) == 0) input.pointer = {static_cast<float>(random(700)), static_cast<float>(60 + random(1100))};
    input.pointer_down = random(2) == 0;
    input.events.wheel = random(9) == 0 ? 1 : 0;
    frames(1);
    editing_frames += editing();
  }
  EXPECT_GT(editing_frames, 100);
}

}  // namespace
}  // namespace limn::app
