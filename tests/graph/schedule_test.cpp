#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

#include "graph/test_graph.hpp"

namespace limn::graph {
namespace {

using rhi::ObjectKind;
using test::must;
using test::Names;
using test::small_shape;
using test::TestGraph;

/// The frame must fail with `id` before an encoder opens, naming the pass `culprit`, its place and `resource`.
void expect_refusal(TestGraph& rig, std::string_view id, std::string_view resource = "") {
  const uint64_t encoders = rig.probe.encoded.encoders;
  const Result<rhi::Serial> result = rig.graph.submit();
  ASSERT_EQ(test::error_id(result), id);
  EXPECT_EQ(rig.probe.encoded.encoders, encoders);
  EXPECT_TRUE(result.error().message.starts_with("pass `culprit`")) << result.error().message;
  EXPECT_NE(result.error().message.find(resource), std::string::npos) << result.error().message;
  EXPECT_EQ(result.error().place, rig.place);
}

TEST(Validation, ReadingWhatNothingWroteIsRefused) {
  TestGraph rig;
  rig.draw("culprit", {rig.transient("glow")}, rig.output());
  expect_refusal(rig, "uninitialised-read", "`glow`");
  rig.draw("culprit", {}, rig.output(), keep);
  expect_refusal(rig, "uninitialised-read", "`output`");
}

TEST(Validation, MismatchedDescriptorsAreRefused) {
  TestGraph rig;
  const Label culprit{"culprit", &rig.place};
  const auto attach_beside_output = [&](const engine::Shape& shape) {
    ScenePass pass = rig.graph.add_scene_pass(culprit);
    pass.color(rig.output(), Color{});
    pass.color(rig.transient("odd one", shape), Color{});
    expect_refusal(rig, "mismatched-descriptors", "`odd one`");
  };
  attach_beside_output(engine::texture_shape({8, 4}, TextureFormat::rgba8unorm));
  attach_beside_output(engine::texture_shape({4, 4}, TextureFormat::rgba8unorm, 4));
  attach_beside_output(engine::texture_shape({4, 4}, TextureFormat::depth32float));

  Texture resolved = rig.output();
  rig.graph.add_scene_pass(culprit).color(
      rig.transient("samples", engine::texture_shape({4, 4}, TextureFormat::rgba16float, 4)), Color{}, resolved);
  expect_refusal(rig, "mismatched-descriptors", "4x4 rgba16float with 4 samples");

  const Texture floats =
      rig.draw("fill", {}, rig.transient("floats", engine::texture_shape({4, 4}, TextureFormat::r32float)));
  add_copy(rig.graph, culprit, floats, rig.output());
  expect_refusal(rig, "mismatched-descriptors", "`floats`");

  rig.graph.add_scene_pass(culprit).has_side_effects();
  expect_refusal(rig, "attachment-count");
}

TEST(Validation, AFeedbackLoopIsRefused) {
  TestGraph rig;
  const Texture filled = rig.draw("fill", {}, rig.output());
  rig.draw("culprit", {filled}, filled, keep);
  expect_refusal(rig, "feedback-loop", "`output`");
}

TEST(Validation, ACycleIsRefused) {
  TestGraph rig;
  const Texture before = rig.draw("fill", {}, rig.transient("glow"));
  const Texture after = rig.draw("refill", {}, before);
  rig.draw("culprit", {before, rig.draw("blur", {after}, rig.transient("blurred"))}, rig.output());
  const Result<rhi::Serial> result = rig.graph.submit();
  ASSERT_EQ(test::error_id(result), "dependency-cycle");
  EXPECT_NE(result.error().message.find("`refill`"), std::string::npos) << result.error().message;
  EXPECT_EQ(rig.probe.encoded.encoders, 0);

  const Texture old = rig.draw("fill", {}, rig.transient("glow"));
  ScenePass refill = rig.graph.add_scene_pass({"refill"});
  refill.color(old, Color{});
  ScenePass culprit = rig.graph.add_scene_pass({"culprit", &rig.place});
  culprit.after(refill);
  culprit.sample(old);
  culprit.color(rig.output(), Color{});
  expect_refusal(rig, "dependency-cycle", "`refill`");
}

TEST(Validation, AVersionIsWrittenOverOnce) {
  TestGraph rig;
  const Texture output = rig.output();
  rig.draw("first", {}, output);
  rig.draw("culprit", {}, output);
  expect_refusal(rig, "stale-version", "`first`");
}

TEST(Validation, HandlesAndBuildersEndWithTheirFrame) {
  TestGraph rig;
  const Texture kept = rig.draw("fill", {}, rig.transient("glow"));
  must(rig.graph.submit());
  rig.draw("fill", {}, rig.transient("glow"));
  rig.draw("culprit", {kept}, rig.output());
  expect_refusal(rig, "stale-handle");

  ScenePass culprit = rig.graph.add_scene_pass({"culprit", &rig.place});
  rig.draw("next", {}, rig.output());
  culprit.color(rig.output(), keep);
  expect_refusal(rig, "pass-closed");
  rig.draw("in its place", {}, rig.output());
  culprit.sample(rig.output());
  EXPECT_EQ(test::error_id(rig.graph.submit()), "pass-closed");
}

TEST(Validation, AnImportIsHeldToItsStatedUsage) {
  TestGraph rig;
  const engine::TextureId photo = must(rig.resources.create_texture({"photo", small_shape, rhi::Usage::sampled}));
  rig.draw("culprit", {}, rig.graph.import(photo));
  expect_refusal(rig, "usage-not-allowed", "`photo` as `attachment`");
}

TEST(Schedule, KeepsTheOrderOfDeclaration) {
  TestGraph rig;
  const Texture a = rig.draw("a", {}, rig.transient("a"));
  const Texture b = rig.draw("b", {}, rig.transient("b"));
  rig.draw("other", {}, rig.graph.import(rig.texture("other")));
  rig.draw("last", {b, a}, rig.output());
  EXPECT_EQ(rig.submit_and_list("pass "), (Names{"a", "b", "other", "last"}));
}

TEST(Schedule, AReaderOfAnOldVersionRunsBeforeItIsWrittenOver) {
  TestGraph rig;
  const Texture old = rig.draw("fill", {}, rig.output());
  rig.draw("refill", {}, old);
  rig.draw("keep old", {old}, rig.graph.import(rig.texture("copy")));
  EXPECT_EQ(rig.submit_and_list("pass "), (Names{"fill", "keep old", "refill"}));
}

TEST(Schedule, DropsWhatNothingNeeds) {
  TestGraph rig;
  rig.draw("unread", {rig.draw("feeds unread", {}, rig.transient("a"))}, rig.transient("b"));
  const Texture twice = rig.draw("second", {}, rig.draw("written over", {}, rig.transient("c")));
  ScenePass asked = rig.graph.add_scene_pass({"asked for"});
  asked.color(rig.transient("d"), Color{});
  ScenePass last = rig.graph.add_scene_pass({"last"});
  last.after(asked);
  last.sample(twice);
  last.color(rig.output(), Color{});
  EXPECT_EQ(rig.submit_and_list("pass "), (Names{"second", "asked for", "last"}));
  EXPECT_EQ(rig.probe.created(ObjectKind::texture), 3);
}

TEST(Schedule, APassWithSideEffectsKeepsItsInputsUntilItHasRun) {
  TestGraph rig(rhi::BackendKind::vulkan);
  const Texture watched = rig.draw("red", {}, rig.transient("watched"), Color{1, 0, 0, 1});
  add_copy(rig.graph, {"copy"}, rig.draw("green", {}, rig.transient("alike"), Color{0, 1, 0, 1}), rig.output());
  const engine::ReadbackId readback = add_readback(rig.graph, {"writes nothing"}, watched);
  must(rig.graph.submit());
  std::array<uint8_t, 64> pixels{};
  must(rig.engine.readbacks().take(readback, std::as_writable_bytes(std::span(pixels))));
  EXPECT_EQ(pixels[0], 255);
  EXPECT_EQ(pixels[1], 0);
}

TEST(Schedule, BarriersAreDerivedAndReadsShareOne) {
  TestGraph rig;
  const Texture glow = rig.draw("fill", {}, rig.transient("glow"));
  rig.draw("second", {glow}, rig.draw("first", {glow}, rig.output()), keep);
  EXPECT_EQ(must(rig.graph.compile())->barriers.size(), 4);
  EXPECT_EQ(rig.submit_and_list("transition "), (Names{"glow", "glow", "output", "output"}));
}

TEST(Schedule, TransientsShareMemoryWithinAFrame) {
  TestGraph rig;
  Texture last = rig.draw("start", {}, rig.transient("step"));
  for (int i = 0; i < 20; ++i) last = rig.draw("step", {last}, rig.transient("step"));
  last = rig.draw("shrink", {last}, rig.transient("small", engine::texture_shape({2, 2}, TextureFormat::rgba8unorm)));
  rig.draw("end", {last}, rig.output());
  must(rig.graph.submit());
  EXPECT_EQ(rig.probe.created(ObjectKind::texture), 4) << "two that take turns, the small one and the output";
}

TEST(Schedule, IsReusedWhileTheShapeOfTheGraphStays) {
  TestGraph rig;
  const auto frame = [&](uint32_t width, float shade) {
    const engine::Shape shape = engine::texture_shape({width, 4}, TextureFormat::rgba8unorm);
    rig.draw("show", {rig.draw("fill", {}, rig.transient("glow", shape), Color{shade})}, rig.output());
    must(rig.graph.submit());
    return rig.graph.schedules_built();
  };
  frame(4, 0);
  const uint64_t built = frame(4, 0);
  EXPECT_EQ(frame(4, 1), built);
  EXPECT_EQ(frame(8, 1), built + 1);
  EXPECT_EQ(frame(4, 0), built + 1) << "graphs that take turns are all remembered";
}

/// Declares random passes, some on old versions, and replays the schedule on a model of the slots.
TEST(Schedule, EveryPassFindsTheVersionsThatItDeclared) {
  EXPECT_TRUE(rc::check([](const std::vector<std::array<uint8_t, 4>>& choices) {
    TestGraph rig;
    std::vector<Texture> versions{rig.draw("start", {}, rig.transient("first"))};
    struct Declared {
      std::vector<Texture> needs;
      Texture gives;
    };
    std::vector<Declared> passes{{{}, versions[0]}};
    std::vector<uint32_t> roots;
    for (const auto& [kind, input, target, size] : choices) {
      const Texture read = versions[versions.size() - 1 - input % std::min<size_t>(versions.size(), 4)];
      Texture written = rig.graph.latest(versions[target % versions.size()]);
      const bool fresh = kind % 3 == 0 || written.resource == read.resource;
      if (fresh) written = rig.transient("fresh", engine::texture_shape({4U + size % 2, 4}, TextureFormat::r8unorm));
      const bool loads = !fresh && kind % 3 == 1;
      ScenePass pass = rig.graph.add_scene_pass({"random"});
      pass.sample(read);
      versions.push_back(pass.color(written, loads ? keep : Load<Color>(Color{})));
      if (kind % 5 == 0) {
        pass.has_side_effects();
        roots.push_back(passes.size());
      }
      passes.push_back({loads ? std::vector{read, written} : std::vector{read}, versions.back()});
    }

    const Result<const Schedule*> schedule = rig.graph.compile();
    if (!schedule) return RC_ASSERT(schedule.error().id == "dependency-cycle");
    std::map<uint32_t, Texture> memory;
    for (const Schedule::Step& step : (*schedule)->steps) {
      const auto& [needs, gives] = passes[step.pass];
      const std::vector<uint32_t>& slot_of = (*schedule)->slot_of;
      for (const Texture needed : needs) RC_ASSERT(memory[slot_of[needed.resource]] == needed);
      RC_ASSERT(slot_of[needs.empty() ? 0 : needs[0].resource] != slot_of[gives.resource] || needs.empty());
      memory[slot_of[gives.resource]] = gives;
      std::erase(roots, step.pass);
    }
    RC_ASSERT(roots.empty());
    must(rig.graph.submit());
  }));
}

}  // namespace
}  // namespace limn::graph
