#include <gtest/gtest.h>

#include "graph/test_graph.hpp"
#include "support/allocations.hpp"

namespace limn::graph {
namespace {

using rhi::ObjectKind;
using test::error_id;
using test::must;
using test::Names;
using test::small_shape;
using test::TestGraph;

template <class Phase>
constexpr bool issues_commands = requires(Phase& phase) {
  phase.draw(std::span<const rhi::RunDraw>());
} || requires(Phase& phase) { phase.dispatch(0U, WorkgroupShape{}); } || requires(Phase& phase) { phase.encoder_; };

TEST(Phases, OnlyExecutionHasAWayToIssueCommands) {
  EXPECT_TRUE(issues_commands<RasterCommands> && issues_commands<ComputeCommands>);
  EXPECT_FALSE(issues_commands<Graph> || issues_commands<ScenePass> || issues_commands<ComputePass>);
  EXPECT_FALSE(issues_commands<Preparer> || issues_commands<Execution>);
  EXPECT_FALSE((std::is_constructible_v<Execution, engine::Engine&, rhi::Encoder&, uint64_t>));
}

struct Rig : TestGraph {
  using TestGraph::TestGraph;

  Texture fullscreen(std::string_view name, Texture source, Texture target) {
    const std::array<Input, 2> inputs{{{source}, {}}};
    return add_fullscreen_pass(graph, {name, &place}, {shader, std::array<Word, 1>{}, inputs, target});
  }
  /// The red byte of the first pixel. It ends the frame.
  int read_red(Texture texture) {
    const engine::ReadbackId readback = add_readback(graph, {"read"}, texture);
    std::vector<std::byte> pixels(graph.shape(texture).content_bytes());
    must(graph.submit());
    must(engine.readbacks().take(readback, pixels));
    return static_cast<int>(pixels[0]);
  }

  engine::ShaderId shader = pipelines.acquire(test::blank_blueprint(1, 1));
};

TEST(Phases, AllPassesArePreparedBeforeTheEncoderOpens) {
  Rig rig;
  Names events;
  for (const char* name : {"a", "b"}) {
    ScenePass pass = rig.graph.add_scene_pass({name});
    pass.color(rig.output(), Color{});
    const auto note = [&rig, &events, name](const std::string& phase) {
      events.push_back(phase + name + ", encoders " + std::to_string(rig.probe.encoded.encoders));
    };
    pass.run(
        [note](Preparer&) {
          note("prepare ");
          return Result<int>(0);
        },
        [note](RasterCommands&, int) { note("execute "); });
  }
  must(rig.graph.compile());
  EXPECT_TRUE(events.empty());
  must(rig.graph.submit());
  EXPECT_EQ(events, (Names{"prepare a, encoders 0", "prepare b, encoders 0", "execute a, encoders 1",
                           "execute b, encoders 1"}));
}

TEST(Phases, PreparingWhatWasNotDeclaredIsRefused) {
  Rig rig;
  const Texture secret = rig.draw("fill", {}, rig.graph.import(rig.texture("secret")));
  ScenePass pass = rig.graph.add_scene_pass({"peek", &rig.place});
  pass.color(rig.output(), Color{});
  pass.run([&](Preparer& preparer) { return preparer.program({rig.shader, std::array<Input, 2>{{{secret}, {}}}}); },
           [](RasterCommands&, const BoundProgram&) {});
  const Result<rhi::Serial> result = rig.graph.submit();
  ASSERT_EQ(error_id(result), "undeclared-access");
  EXPECT_EQ(result.error().message, "pass `peek`: uses `secret` in a way that it did not declare");
  EXPECT_EQ(rig.probe.encoded.encoders, 0);
}

TEST(Phases, DeclaringWhilePreparingIsRefused) {
  Rig rig;
  ScenePass pass = rig.graph.add_scene_pass({"late"});
  pass.color(rig.output(), Color{});
  pass.run([&](Preparer& preparer) { return preparer.use<CopySource>(rig.transient("extra")); },
           [](RasterCommands&, const CopySource&) {});
  EXPECT_EQ(error_id(rig.graph.submit()), "late-declaration");
}

TEST(Phases, APassCannotUseWhatWasPreparedForAnother) {
  Rig rig;
  const engine::ShaderId plain = rig.pipelines.acquire(test::blank_blueprint(2));
  const rhi::Slice block = must(rig.device->uniforms().allocate(16));
  BoundProgram smuggled;
  for (const char* name : {"owner", "borrower"}) {
    ScenePass pass = rig.graph.add_scene_pass({name});
    pass.color(rig.output(), Color{});
    pass.run([&](Preparer& preparer) { return preparer.program({plain, {}, block.buffer}); },
             [&, name](RasterCommands& commands, const BoundProgram& own) {
               if (std::string_view(name) == "owner") smuggled = own;
               commands.use(smuggled);
               commands.draw(std::array{rhi::RunDraw{block.offset, 3}});
             });
  }
  const Result<rhi::Serial> result = rig.graph.submit();
  ASSERT_EQ(error_id(result), "unprepared-use");
  EXPECT_TRUE(result.error().message.starts_with("pass `borrower`"));
  EXPECT_EQ(rig.probe.encoded.draws, 1);
  EXPECT_EQ(rig.probe.submits, 0);
}

TEST(Passes, SceneFullscreenAndCopyPassesChain) {
  Rig rig;
  const Texture scene = rig.draw("scene", {}, rig.transient("scene"));
  add_copy(rig.graph, {"copy"}, rig.fullscreen("effect", scene, rig.transient("result")), rig.output());
  Names log = rig.submit_and_list("");
  std::erase_if(log,
                [](const std::string& line) { return line.starts_with("create") || line.starts_with("transition"); });
  EXPECT_EQ(log, (Names{"pass scene", "pass effect", "pipeline site 1", "draw 3x1", "copy to output", "submit"}));
}

TEST(Passes, AKernelFeedsAnIndirectDispatchAndADrawThatReadsStorage) {
  Rig rig;
  Blueprint kernel{.kind = SiteKind::compute, .label = "kernel", .hash = 2, .compute = ComputeState{}};
  kernel.code.entry_points = {{ShaderStage::compute, "main"}};
  kernel.bindings = {{"dots", BindingKind::storage_buffer, BindingAccess::write, stage_bit(ShaderStage::compute)}};
  Blueprint points = test::blank_blueprint(3);
  points.uniforms = {};
  points.bindings = {{"dots", BindingKind::storage_buffer, BindingAccess::read, stage_bit(ShaderStage::vertex)}};
  const engine::ShaderId kernel_shader = rig.pipelines.acquire(kernel);
  const engine::ShaderId points_shader = rig.pipelines.acquire(points);
  struct Counted {
    BoundProgram program;
    Indirect arguments;
  };
  const auto counted = [](engine::ShaderId shader, Buffer storage, Buffer arguments) {
    return [=](Preparer& preparer) -> Result<Counted> {
      return Counted{must(preparer.program({shader, std::array{Input{storage}}})),
                     must(preparer.use<Indirect>(arguments))};
    };
  };

  ComputePass count = rig.graph.add_compute_pass({"count"});
  const Buffer arguments = count.write(rig.graph.create_buffer("arguments", 32), rhi::Usage::storage, Mode::overwrite);
  count.run([&](Preparer& preparer) { return preparer.program({kernel_shader, std::array{Input{arguments}}}); },
            [](ComputeCommands& commands, const BoundProgram& program) {
              commands.use(program);
              commands.dispatch(0, {1, 1, 1});
            });
  ComputePass move = rig.graph.add_compute_pass({"move"});
  move.read(arguments, rhi::Usage::indirect);
  const engine::BufferId dots_id =
      must(rig.resources.create_buffer({"dots", engine::buffer_shape(256), rhi::Usage::storage}));
  const Buffer dots = move.write(rig.graph.import(dots_id), rhi::Usage::storage, Mode::overwrite);
  move.run(counted(kernel_shader, dots, arguments), [](ComputeCommands& commands, const Counted& prepared) {
    commands.use(prepared.program);
    commands.dispatch(0, prepared.arguments);
  });
  ScenePass show = rig.graph.add_scene_pass({"show"});
  show.read(arguments, rhi::Usage::indirect);
  show.read(dots, rhi::Usage::storage_read);
  show.color(rig.output(), Color{});
  show.run(counted(points_shader, dots, arguments), [](RasterCommands& commands, const Counted& prepared) {
    commands.use(prepared.program);
    commands.draw(0, prepared.arguments, 16);
  });

  EXPECT_EQ(rig.submit_and_list("transition "), (Names{"arguments", "arguments", "dots", "dots", "output"}));
  EXPECT_EQ(rig.probe.encoded.dispatches, 2);
  EXPECT_EQ(rig.probe.encoded.draws, 1);
}

TEST(Passes, AFullscreenPassThatDiscardsNeedsWhatItsTargetHeld) {
  Rig rig;
  Blueprint blueprint = test::blank_blueprint(2, 1);
  blueprint.draw->discards = true;
  rig.shader = rig.pipelines.acquire(blueprint);
  rig.fullscreen("holes", rig.draw("fill", {}, rig.transient("input")), rig.output());
  EXPECT_EQ(error_id(rig.graph.submit()), "uninitialised-read");
}

TEST(Passes, AnUnfilterableInputGetsAPipelineOfItsOwn) {
  Rig rig;
  for (const TextureFormat format :
       {TextureFormat::rgba16float, TextureFormat::rgba8unorm, TextureFormat::rgba32float}) {
    const Texture input = rig.draw("fill", {}, rig.transient("input", engine::texture_shape({4, 4}, format)));
    rig.fullscreen("show", input, rig.output());
    must(rig.graph.submit());
  }
  EXPECT_EQ(rig.pipelines.builds(), 2);
}

TEST(Passes, ClearsResolvesUploadsAndCopiesGiveTheirPixels) {
  Rig rig(rhi::BackendKind::vulkan);
  Texture resolved = rig.transient("resolved");
  ScenePass pass = rig.graph.add_scene_pass({"scene"});
  const Texture depth =
      pass.depth(rig.transient("depth", engine::texture_shape({4, 4}, TextureFormat::depth32float, 4)), 1.0F);
  pass.color(rig.transient("samples", engine::texture_shape({4, 4}, TextureFormat::rgba8unorm, 4)), Color{0.2F},
             resolved);
  ScenePass test_only = rig.graph.add_scene_pass({"tests depth"});
  test_only.read_only_depth(depth);
  test_only.has_side_effects();
  EXPECT_EQ(rig.read_red(add_copy(rig.graph, {"keep"}, resolved, rig.output())), 51);

  const std::array<std::byte, 4> pixel{std::byte{9}};
  const std::array patches{Patch{{1, 0, 1, 1}, pixel}, Patch{{0, 0, 1, 1}, pixel}};
  EXPECT_EQ(rig.read_red(add_upload(rig.graph, {"beside"}, rig.output(), std::span(patches).first(1))), 51);
  EXPECT_EQ(rig.read_red(add_upload(rig.graph, {"on it"}, rig.output(), patches)), 9);
}

TEST(Transients, AreReusedOnlyOnceTheirSubmissionHasFinished) {
  Rig rig;
  rig.probe.hold_submissions = true;
  const auto frame = [&] {
    rig.draw("show", {rig.draw("fill", {}, rig.transient("glow"))}, rig.output());
    must(rig.graph.submit());
    return rig.probe.created(ObjectKind::texture) - 1;
  };
  EXPECT_EQ(frame(), 1);
  EXPECT_EQ(frame(), 2);
  rig.probe.finished = 1;
  EXPECT_EQ(frame(), 2);
}

TEST(Transients, AFailedFrameLeavesThemFree) {
  Rig rig;
  rig.probe.hold_submissions = true;
  rig.probe.failing_submits = 2;
  for (const char* outcome : {"out-of-memory", "out-of-memory", "ok"}) {
    rig.draw("show", {rig.draw("fill", {}, rig.transient("glow"))}, rig.output());
    EXPECT_EQ(error_id(rig.graph.submit()), outcome);
  }
  EXPECT_EQ(rig.probe.created(ObjectKind::texture), 2);
}

TEST(Transients, DoNotPileUpWhileTheirSizeKeepsChanging) {
  Rig rig;
  for (uint32_t width = 1; width < 100; ++width) {
    const engine::Shape shape = engine::texture_shape({width, 4}, TextureFormat::rgba8unorm);
    rig.draw("show", {rig.draw("fill", {}, rig.transient("glow", shape))}, rig.output());
    must(rig.graph.submit());
  }
  EXPECT_LE(rig.alive(ObjectKind::texture), 10);
}

TEST(Transients, TakeTheirBindGroupsWithThemWhenIdle) {
  Rig rig;
  rig.fullscreen("show", rig.draw("fill", {}, rig.transient("glow")), rig.output());
  must(rig.graph.submit());
  EXPECT_EQ(rig.alive(ObjectKind::bind_group), 2);
  while (rig.alive(ObjectKind::view) == 2) ASSERT_LE(must(rig.graph.submit()), engine::Transients::idle_limit + 2);
  EXPECT_EQ(rig.alive(ObjectKind::bind_group), 1) << "only the uniform block's is left";
}

TEST(Imports, StayTheApplicationsOwn) {
  Rig rig;
  const engine::Allocation texture = must(allocate(*rig.device, "surface", small_shape, rhi::Usage::attachment));
  const rhi::Buffer buffer = must(rig.device->create_buffer({"storage", 64, rhi::Usage::storage}));
  {
    Graph graph(rig.engine);
    const Texture drawn =
        graph.add_scene_pass({"draw"}).color(graph.import("surface", texture.texture, texture.view, false), Color{});
    EXPECT_EQ(graph.import("again", texture.texture, texture.view, false), drawn);
    graph.add_compute_pass({"step"}).write(graph.import("storage", buffer, true), rhi::Usage::storage);
    for (int i = 0; i < 300; ++i) must(graph.submit());
  }
  EXPECT_EQ(rig.device->usage_of(texture.texture), rhi::Usage::attachment);
  EXPECT_EQ(rig.device->usage_of(buffer), rhi::Usage::storage);
  EXPECT_EQ(rig.probe.destroyed(ObjectKind::texture), 0);

  rig.device->destroy(buffer);
  EXPECT_FALSE(rig.graph.import("storage", buffer, true));
  EXPECT_EQ(error_id(rig.graph.submit()), "destroyed-resource");
}

TEST(History, GivesTheLastSubmittedFrame) {
  Rig rig(rhi::BackendKind::vulkan);
  const engine::TextureId id = rig.texture("trail");
  const auto write = [&](float red) {
    const History history = rig.graph.history(id);
    rig.draw("accumulate", {history.previous}, history.next, Color{red / 255});
    return history;
  };
  EXPECT_EQ(rig.read_red(rig.graph.history(id).previous), 0);
  const History first = write(10);
  EXPECT_FALSE(first.valid);
  EXPECT_EQ(rig.read_red(first.previous), 0);

  EXPECT_TRUE(write(20).valid);
  rig.draw("fails the frame", {rig.transient("nothing")}, rig.output());
  EXPECT_FALSE(rig.graph.submit());
  write(30);
  rig.graph.discard();

  EXPECT_EQ(rig.read_red(write(40).previous), 10);
  EXPECT_EQ(rig.read_red(rig.graph.history(id).previous), 40);
  EXPECT_EQ(rig.read_red(rig.graph.history(id).previous), 40) << "a frame that does not write it does not flip it";
}

TEST(History, IsInvalidAfterItsRecipeChangesOrItsMemoryIsReleased) {
  Rig rig;
  const engine::TextureId id = rig.texture("trail");
  const auto frame = [&] {
    const History history = rig.graph.history(id);
    rig.draw("accumulate", {history.previous}, history.next);
    must(rig.graph.submit());
    return history.valid;
  };
  frame();
  rig.resources.reshape(id, small_shape);
  EXPECT_TRUE(frame());
  rig.resources.reshape(id, engine::texture_shape({8, 8}, TextureFormat::rgba8unorm));
  EXPECT_FALSE(frame());
  EXPECT_TRUE(frame());
  rig.resources.release_memory();
  EXPECT_FALSE(frame());
}

TEST(Frames, TheOneAfterAFailureIssuesTheSameCommands) {
  const auto second_frame = [](FunctionRef<void(Rig&)> plant) {
    Rig rig;
    const engine::TextureId trail = rig.texture("trail");
    const engine::TextureId photo = rig.texture("photo", small_shape, test::counting_bytes(64));
    const auto declare = [&] {
      const History history = rig.graph.history(trail);
      rig.fullscreen("show", rig.draw("mix", {history.previous, rig.graph.import(photo)}, history.next), rig.output());
    };
    plant(rig);
    if (rig.probe.failing_allocations + rig.probe.failing_pipelines + rig.probe.failing_submits != 0) {
      declare();
      EXPECT_FALSE(rig.graph.submit());
    }
    declare();
    Names log = rig.submit_and_list("");
    std::erase_if(log, [](const std::string& line) { return line.starts_with("create"); });
    return log;
  };
  const Names undisturbed = second_frame([](Rig&) {});
  EXPECT_EQ(second_frame([](Rig& rig) { rig.probe.failing_allocations = 1; }), undisturbed);
  EXPECT_EQ(second_frame([](Rig& rig) { rig.probe.failing_pipelines = 1; }), undisturbed);
  EXPECT_EQ(second_frame([](Rig& rig) { rig.probe.failing_submits = 1; }), undisturbed);
}

TEST(Frames, ASteadyOneAllocatesNothingAndCreatesNothing) {
  Rig rig;
  const engine::TextureId trail = rig.texture("a trail whose name is too long for a short string");
  const auto frame = [&] {
    must(rig.device->begin_frame());
    const History history = rig.graph.history(trail);
    Texture last = history.previous;
    for (int i = 0; i < 10; ++i) last = rig.fullscreen("blur", last, rig.transient("blurred"));
    rig.fullscreen("show", rig.fullscreen("keep", last, history.next), rig.output());
    must(rig.graph.submit());
  };
  for (int i = 0; i < 5; ++i) frame();
  const uint64_t groups = rig.probe.created(ObjectKind::bind_group);
  EXPECT_EQ(test::count_allocations([&] {
              for (int i = 0; i < 600; ++i) frame();
            }),
            0);
  EXPECT_EQ(rig.probe.created(ObjectKind::bind_group), groups);
}

}  // namespace
}  // namespace limn::graph
