#include "graph/profiler.hpp"

#include <gtest/gtest.h>

#include <random>

#include "graph/test_graph.hpp"
#include "support/allocations.hpp"

namespace limn::graph {
namespace {

using test::must;
using test::Names;

/// Each command takes a millisecond.
struct Rig : test::TestGraph {
  explicit Rig(rhi::Profile profile = rhi::Profile::native) : TestGraph(rhi::BackendKind::null, profile) {
    probe.command_nanoseconds = 1'000'000;
    profiler.enable(true);
  }

  void shade(Label label) { add_fullscreen_pass(graph, label, {shader, std::array<Word, 1>{}, {}, output()}); }
  void dispatch(Label label) {
    ComputePass pass = graph.add_compute_pass(label);
    pass.has_side_effects();
    pass.run([this](Preparer& preparer) { return preparer.program({kernel}); },
             [](ComputeCommands& commands, const BoundProgram& program) {
               commands.use(program);
               commands.dispatch(0, {1, 1, 1});
             });
  }
  const FrameProfile& finish() {
    must(graph.submit());
    must(profiler.finish());
    return *profiler.latest();
  }

  static Blueprint blank_kernel() {
    Blueprint blueprint{.label = "kernel", .hash = 2};
    blueprint.code.entry_points = {{ShaderStage::compute, "main"}};
    return blueprint;
  }

  Profiler& profiler = graph.profiler();
  engine::ShaderId shader = pipelines.acquire(test::blank_blueprint(1));
  engine::ShaderId kernel = pipelines.acquire(blank_kernel());
};

TEST(Profiler, TimesComeBackAfterALostDevice) {
  Rig rig;
  const auto frame = [&] {
    must(rig.engine.begin_frame());
    rig.profiler.begin_frame();
    rig.shade({"shade"});
  };
  for (int i = 0; i < 8; ++i) {
    frame();
    rig.finish();
  }
  frame();
  rig.engine.inject(engine::Phase::submit, rhi::InjectedFault::loss);
  EXPECT_EQ(test::error_id(rig.graph.submit()), "device-lost");
  frame();
  EXPECT_DOUBLE_EQ(rig.finish().gpu_ms, 1);
}

std::string path_of(const FrameProfile& profile, uint32_t scope) {
  std::string path;
  for (const std::string_view name : profile.path(scope)) path.append("/").append(name);
  return path;
}

TEST(Profiler, CountsWhatWasAskedForApartFromWhatRanEvenWithoutTimes) {
  Rig rig(rhi::Profile::webgpu);
  rig.profiler.begin_frame();
  rig.shade({"draw"});
  rig.dispatch({"kernel"});
  rig.dispatch({.name = "draw as compute", .drawn = true});
  rig.dispatch({.name = "sum", .tag = PassTag::generated});
  const Texture cleared = rig.draw("clear", {}, rig.graph.import(rig.texture("cleared")));
  add_copy(rig.graph, {"copy"}, cleared, rig.graph.import(rig.texture("copied")));
  rig.profiler.begin_overlay();
  rig.shade({"present"});
  rig.draw("clear of a widget", {}, rig.graph.import(rig.texture("widget")));
  const FrameProfile& profile = rig.finish();

  Names tags;
  for (const ProfiledPass& pass : profile.passes) tags.emplace_back(name_of(pass.tag));
  EXPECT_EQ(tags, (Names{"authored", "authored", "authored", "generated", "clear", "transfer", "overlay", "overlay"}));
  EXPECT_EQ(profile.logical, (rhi::WorkCounts{.draws = 2, .dispatches = 1}));
  EXPECT_EQ(profile.physical.work, (rhi::WorkCounts{.draws = 1, .dispatches = 3}));
  EXPECT_EQ(profile.physical.passes, 5U);
  EXPECT_EQ(profile.physical.clears, 2U) << "a fullscreen pass starts by clearing";
  EXPECT_FALSE(profile.timed);
}

TEST(Profiler, LateTimesGoToTheScopesThatWereOpenThen) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Rig rig;
    rig.probe.hold_submissions = true;
    std::vector<Names> declared;
    size_t checked = 0;
    const auto check = [&](const FrameProfile& profile) {
      ASSERT_EQ(profile.number, checked++);
      ASSERT_TRUE(profile.timed);
      Names paths;
      for (const ProfiledPass& pass : profile.passes) paths.push_back(path_of(profile, pass.scope) + "/");
      EXPECT_EQ(paths, declared[profile.number]);
      EXPECT_DOUBLE_EQ(profile.gpu_ms, static_cast<double>(paths.size()));
      for (uint32_t scope = 0; scope < profile.scopes.size(); ++scope) {
        const auto inside = [&](const std::string& path) { return path.starts_with(path_of(profile, scope) + "/"); };
        EXPECT_DOUBLE_EQ(profile.scopes[scope].gpu_ms, static_cast<double>(std::ranges::count_if(paths, inside)));
      }
    };
    std::string open = "/";
    for (int frame = 0; frame < 20; ++frame) {
      rig.profiler.begin_frame();
      Names& paths = declared.emplace_back();
      for (int step = 0; step < 12; ++step) {
        if (const uint32_t choice = random() % 5; choice < 2) {
          rig.shade({"pass"});
          paths.push_back(open);
        } else if (choice == 2) {
          const std::string name(1, "ab"[random() % 2]);
          rig.profiler.begin_scope(name);
          open += name + "/";
        } else {
          rig.profiler.end_scope();
          if (open.size() > 1) open.resize(open.size() - 2);
        }
        if (step == 5 && random() % 2 == 0) must(rig.graph.submit());
      }
      const rhi::Serial serial = must(rig.graph.submit());
      rig.profiler.end_frame();
      while (const FrameProfile* profile = rig.profiler.take()) check(*profile);
      rig.probe.finished = std::max(rig.probe.finished, serial - std::min<rhi::Serial>(serial, random() % 4));
    }
    EXPECT_EQ(rig.probe.stalls, 0U);
    must(rig.profiler.finish());
    while (const FrameProfile* profile = rig.profiler.take()) check(*profile);
    EXPECT_EQ(checked, 20U);
  }
}

TEST(Profiler, AGpuThatIsFarBehindCostsTimesAndNeverAWait) {
  Rig rig;
  rig.probe.hold_submissions = true;
  for (int frame = 0; frame < 20; ++frame) {
    rig.profiler.begin_frame();
    rig.shade({"pass"});
    must(rig.graph.submit());
  }
  EXPECT_EQ(rig.probe.stalls, 0U);
  EXPECT_EQ(rig.profiler.latest(), nullptr);
  must(rig.profiler.finish());
  EXPECT_FALSE(rig.profiler.latest()->timed);
  EXPECT_EQ(rig.profiler.latest()->logical.draws, 1U);
}

TEST(Profiler, WorkThatWasNotSubmittedIsLeftOut) {
  Rig rig;
  rig.profiler.begin_frame();
  rig.shade({"dropped"});
  rig.graph.discard();
  rig.shade({"failed"});
  rig.probe.failing_submits = 1;
  EXPECT_FALSE(rig.graph.submit());
  rig.shade({"ran"});
  const FrameProfile& profile = rig.finish();
  ASSERT_EQ(profile.passes.size(), 1U);
  EXPECT_EQ(profile.passes[0].name, "ran");
  EXPECT_EQ(profile.resources[profile.passes[0].uses[0].resource].name, "output");
  EXPECT_EQ(profile.logical.draws, 1U);
  EXPECT_DOUBLE_EQ(profile.gpu_ms, 1);
}

TEST(Profiler, BlocksPastTheLimitCountAsPartOfTheScopeAroundThem) {
  Rig rig;
  rig.profiler.begin_frame();
  rig.profiler.begin_scope("all");
  for (size_t i = 0; i < Profiler::max_scopes; ++i) {
    rig.profiler.begin_scope(std::to_string(i));
    if (i + 2 >= Profiler::max_scopes) rig.shade({"pass"});
    rig.profiler.end_scope();
  }
  const FrameProfile& profile = rig.finish();
  EXPECT_EQ(path_of(profile, profile.passes[0].scope), "/all/1022");
  EXPECT_EQ(path_of(profile, profile.passes[1].scope), "/all");
}

TEST(Profiler, SteadyFramesAllocateNothing) {
  Rig rig;
  const auto frames = [&] {
    for (int frame = 0; frame < 16; ++frame) {
      must(rig.device->begin_frame());
      rig.profiler.begin_frame();
      rig.profiler.begin_scope("a name that is too long for a small string");
      rig.shade({"pass", &rig.place, "a choice"});
      rig.profiler.end_scope();
      must(rig.graph.submit());
      rig.profiler.end_frame();
    }
  };
  frames();
  EXPECT_EQ(test::count_allocations(frames), 0U);
  EXPECT_EQ(rig.profiler.latest()->number, 30U);
}

}  // namespace
}  // namespace limn::graph
