#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <thread>

#include "base/fail.hpp"
#include "blueprint/opcodes.hpp"
#include "blueprint/primitive_table.hpp"
#include "compiler/harness.hpp"
#include "support/allocations.hpp"
#include "support/results.hpp"
#include "vm/machine.hpp"

namespace limn::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string run(const std::string& body, const std::string& declarations = "") {
  return output_of("fn setup() { " + body + " }\n" + declarations);
}

/// A program whose variables are initialised, on a host that makes resources and records sites.
struct Running final : vm::Host, vm::ResourceOwner {
  vm::Heap heap{*this};
  vm::Machine machine;
  std::vector<std::vector<Word>> sites;
  std::chrono::milliseconds loading_time{};
  int resources = 0;
  int most_resources = 0;

  explicit Running(const std::string& source) : machine(program_of(source), heap, *this) {
    for (const Variable& each : machine.program().variables) must(machine.call(each.initializer.function));
  }

  Result<> frame() {
    Result<> result = machine.call(*machine.program().find_export("frame"));
    heap.tidy();
    return result;
  }

  Word variable(std::string_view name) {
    return machine.variable(*std::ranges::find(machine.program().variables, name, &Variable::name))[0];
  }

  Result<> call(Primitive primitive, const Word* /*arguments*/, Word* result) override {
    if (primitive == Primitive::mesh_load) return fail("missing-file", "there is no such file");
    if (primitive == Primitive::image_load) std::this_thread::sleep_for(loading_time);
    if (primitive_info(primitive).result_words == 1) {
      *result = heap.make_resource(vm::ResourceKind::texture, 0);
      most_resources = std::max(most_resources, ++resources);
    }
    return {};
  }

  Result<> site(uint32_t index, const Word* frame) override {
    const SiteCall& call = machine.program().bytecode.site_calls[index];
    const UniformBlock& layout = machine.program().blueprints[call.blueprint].uniforms;
    std::vector<Word> arguments;
    arguments.reserve(call.registers.size());
    for (const uint32_t position : call.registers) arguments.push_back(frame[position]);
    std::vector<Word>& block = sites.emplace_back(layout.size / sizeof(Word));
    pack(layout, arguments.data(), reinterpret_cast<std::byte*>(block.data()));
    return {};
  }

  void release(vm::ResourceKind /*kind*/, uint64_t /*key*/) override { --resources; }
};

/// `line id: message` of the error that `frame` ends in.
std::string failure_of(const std::string& source) {
  const Result<> result = Running(source).frame();
  return result ? "ok" : fmt::format("{} {}: {}", result.error().place.line, result.error().id, result.error().message);
}

TEST(HostArithmetic, FollowsWgslForIntegers) {
  EXPECT_EQ(run("var z = 0; var m = -2147483647 - 1; var n = -1; print(7 / z, 7 % z, m / n, m % n, n % 2, m - 1, -m);"),
            "7 0 -2147483648 0 -1 2147483647 -2147483648");
  EXPECT_EQ(run("var s = 33u; var n = -8; print(1 << s, n >> s, u32(n) >> s);"), "2 -4 2147483644");
}

TEST(HostArithmetic, ConvertsAndSaturates) {
  EXPECT_EQ(run("var f = vec3f(-1e20, 1e20, -2.7); print(vec3i(f), vec3u(f), vec2<bool>(f.xy * vec2f(0, 1)));"),
            "(-2147483648, 2147483520, -2) (0, 4294967040, 0) (false, true)");
  EXPECT_EQ(run("var u = 4294967295u; var b = true; print(f32(u), f32(i32(u)), f32(b), i32(b), bitcast<u32>(f32(b)));"),
            "4294967300 -1 1 1 1065353216");
}

TEST(HostArithmetic, RoundsAProductBeforeAddingToIt) {
  EXPECT_EQ(run("var a = 4097.0; var c = -16785408.0; print(a * a + c, c + a * a, vec2f(a) * a + vec2f(c));"),
            "0 0 (0, 0)");
}

TEST(HostArithmetic, BranchesAsItCompares) {
  std::string body = "var zero = 0.0; var wrong = 0;";
  for (const char* values : {"[-1, 0, 1]", "[0u, 1u, 4294967295u]", "[-1.0, 1.0, zero / zero]"}) {
    for (const char* op : {"<", "<=", ">", ">=", "==", "!="}) {
      body += fmt::format(R"(for (a in {0}) {{ for (b in {0}) {{
                               var taken = vec3i();
                               if (a {1} b) {{ taken.x = 1; }}
                               if (!(a {1} b)) {{ }} else {{ taken.y = 1; }}
                               while (a {1} b) {{ taken.z++; if (taken.z == 2) {{ break; }} }}
                               if (any(taken != vec3i(1, 1, 2) * i32(a {1} b))) {{ wrong++; }}
                             }} }})",
                          values, op);
    }
  }
  EXPECT_EQ(run(body + "print(wrong);"), "0");
}

TEST(HostText, WritesNumbersInTheirShortestForm) {
  EXPECT_EQ(run("var z = 0.0; print(1.0 + z, 0.25, 0.1, 100000.0, 1e-7, z / z, -1 / z, -3, 4000000000u);"),
            "1 0.25 0.1 100000 1e-07 nan -inf -3 4000000000");
}

TEST(HostText, TreatsAnUnsetStringAsEmpty) {
  EXPECT_EQ(run(R"(var s: string; print(s == "", s.len, "né{s}".len); s += "ab"; s += s; print(s);)"),
            "true 0 2\nabab");
}

TEST(HostControl, LeavesTheRightBlock) {
  EXPECT_EQ(run(R"(var seen = "";
                   for (i in 0..7) {
                     switch (i) {
                       case 1, 2: { continue; }
                       default: { seen += "d"; }
                       case 3: { for (j in 0..9) { if (j == 2) { break; } seen += "j"; } }
                       case 4: { if (i > 0) { break; } seen += "!"; }
                     }
                     if (i == 5) { break; }
                     seen += "{i}";
                   }
                   var n = 0;
                   loop { n++; if (n < 3) { continue; } continuing { n++; break if n > 5; } }
                   print(seen, n);)"),
            "d0jj34d 6");
}

TEST(HostControl, ReadsTheEndOfARangeOnceAndAConditionEveryRound) {
  EXPECT_EQ(run("var n = 3; for (i in 0..n) { n++; } var m = 9; for (var i = 0; i < m; i++) { m--; } print(n, m);"),
            "6 4");
}

TEST(HostControl, CountsUpToOrThroughItsBound) {
  EXPECT_EQ(run(R"(var seen = "";
                   for (var i = -2; i <= 2; i += 2) { seen += "{i} "; }
                   for (i in 2147483646u..2147483649u) { seen += "{i} "; }
                   for (i in 3..3) { seen += "never"; }
                   print(seen);)"),
            "-2 0 2 2147483646 2147483647 2147483648 ");
}

TEST(HostControl, SwitchesAmongManyCases) {
  std::string cases;
  for (int i = 0; i < 100; ++i) cases += fmt::format("case {}: {{ sum += {}; }}", i, 1000 + i);
  EXPECT_EQ(run("var sum = 0; for (i in 0..101) { switch (i) { " + cases + " default: { sum++; } } } print(sum);"),
            "104951");
}

TEST(HostControl, ZeroesAVariableEachTimeItIsReached) {
  EXPECT_EQ(run("for (i in 0..2) { var a: i32; var b: array<i32, 40>; print(a, b[39]); a = 5; b[39] = 5; }"),
            "0 0\n0 0");
}

TEST(HostCalls, RecurseWithPointersIntoAStackThatGrows) {
  EXPECT_EQ(run("var total = 0; add(&total, 5000); print(total, even(101));", R"(
              fn add(total: ptr<function, i32>, n: i32) { if (n > 0) { add(total, n - 1); *total += n; } }
              fn even(n: i32) -> bool { return n == 0 || odd(n - 1); }
              fn odd(n: i32) -> bool { return n != 0 && even(n - 1); })"),
            "12502500 false");
}

TEST(HostCalls, TakeArgumentsAndGiveResultsToTheEmbedder) {
  Running running("@export fn turn(v: vec2i, k: i32) -> vec2i { return v.yx * k; }");
  std::array<Word, 2> result{};
  must(running.machine.call(*running.machine.program().find_export("turn"), std::array<Word, 3>{2, 3, 10}, result));
  EXPECT_EQ(result, (std::array<Word, 2>{30, 20}));
}

TEST(HostValues, AreCopiesEvenWhenTheyReadWhatTheyReplace) {
  EXPECT_EQ(run("var v = vec3f(1, 2, 3); v = v.yzx; print(v); v = v * v.x; print(v); v.zx = v.xz; print(v);"),
            "(2, 3, 1)\n(4, 6, 2)\n(2, 6, 4)");
  EXPECT_EQ(run("var a = 1; let old = a; for (i in 0..3) { a += old; } print(a, old);"), "4 1");
  EXPECT_EQ(run("var m = mat2x2f(1, 2, 3, 4); m = m * m; print(m);"), "((7, 10), (15, 22))");
}

TEST(HostValues, OutliveChangesToWhatTheyWereReadThrough) {
  EXPECT_EQ(run("var a = [1, 2]; var i = 0; let p = &a[i]; i = 1; *p = 7; print(a);"), "[7, 2]");
  EXPECT_EQ(
      run("var b = Box(array<i32, 20>()); let c = Box(b.wide); c.wide[3] = 9; let old = b.wide; b = c; print(old[3]);",
          "@reference struct Box { wide: array<i32, 20> }"),
      "0");
  EXPECT_EQ(run("var v = vec4i(1, 2, 3, 4); var i = 2; v = vec4i(i, i, i + 7, v[i]); print(v);"), "(2, 2, 9, 3)");
}

TEST(HostValues, CostNothingToIndexHoweverLarge) {
  EXPECT_EQ(run("var i = 16777215; huge[i] = 3; print(huge[i], huge.len);", "var huge: array<i32, 16777216>;"),
            "3 16777216");
}

TEST(HostValues, ShareOneCopyOfAConstantTable) {
  std::string table = "const table = array(0";
  for (int i = 1; i < 1000; ++i) table += fmt::format(", {}", i * 3);
  const std::string source = table + "); fn setup() { var i = 999; print(table[i], table[i - 1], table[i - 2]); }";
  EXPECT_EQ(output_of(source), "2997 2994 2991");
  EXPECT_LT(program_of(source)->bytecode.tables.size(), 1100);
}

TEST(HostValues, AreRefusedPastTheLimitOnStaticData) {
  EXPECT_EQ(errors_of("alias A = array<f32, 16777216>; var a: A; var b: A; var c: A;\nvar d: A;"), "2:5 too-large");
}

TEST(HostSites, GetWhatTheyCaptureEachTime) {
  Running running(R"(fn frame() {
                       for (i in 0..3) {
                         let tint = vec4f(f32(i), 7, f32(i * 2), 1);
                         draw (vertices: 3) { vertex (v) { return tint; } fragment (f) { return vec4f(1); } }
                       }
                     })");
  must(running.frame());
  ASSERT_EQ(running.sites.size(), 3);
  const auto expected = std::bit_cast<std::array<Word, 4>>(std::array<float, 4>{2, 7, 4, 1});
  EXPECT_FALSE(std::ranges::search(running.sites[2], expected).empty());
}

TEST(HostErrors, GiveTheIndexAndTheLength) {
  for (const char* items :
       {"var a: array<i32, 3>;", "var a: array<vec2f, 3>;", "let a = [1, 2, 3];", "var a = vec3f();",
        "let a = list<i32>(); a.resize(3);", "let a = list<mat4x4f>(); a.resize(3);"}) {
    for (const char* use : {"print(a[i]);", "_ = a[i];"}) {
      const auto fails = [&](const char* index) {
        return failure_of(fmt::format("fn frame() {{ {} var i = {};\n{} }}", items, index, use));
      };
      EXPECT_EQ(fails("2"), "ok");
      EXPECT_EQ(fails("3"), "2 out-of-range: index 3 is out of range for a length of 3") << items;
      EXPECT_THAT(fails("-1"), HasSubstr("index -1 is")) << items;
      EXPECT_THAT(fails("4294967295u"), HasSubstr("index 4294967295 is")) << items;
    }
  }
}

TEST(HostErrors, CatchAPointerPastTheEndBeforeItIsPassed) {
  const std::string set = "fn set(p: ptr<function, i32>) { if (*p > 0) { return; } *p = 1; }\n";
  EXPECT_THAT(failure_of(set + "fn frame() { var a: array<i32, 2>; var i = 2; set(&a[i]); }"),
              HasSubstr("2 out-of-range"));
  EXPECT_THAT(failure_of(set + "fn frame() { let a = list<i32>(); set(&a[0]); }"), HasSubstr("2 out-of-range"));
}

TEST(HostErrors, CatchAListThatShrankUnderAPointer) {
  for (const char* type : {"i32", "vec3f", "array<f32, 50>"}) {
    for (const char* exit : {"", "if (items.len > 0) { return; }"}) {
      EXPECT_THAT(failure_of(fmt::format(R"(var items = list<{0}>();
                                            fn use(p: ptr<function, {0}>) {{ items.clear(); {1} *p = {0}(); }}
                                            fn frame() {{ items.resize(9); use(&items[8]); }})",
                                         type, exit)),
                  HasSubstr("out-of-range"));
    }
  }
}

TEST(HostErrors, CatchAReferenceThatWasNeverSet) {
  const std::string node = R"(@reference struct Node { value: i32, items: list<i32>, wide: array<i32, 30> }
                              var node: Node; fn set(p: ptr<function, i32>) { if (*p > 0) { return; } *p = 1; }
                              fn frame() { )";
  for (const char* use : {"print(node.value);", "node.value = 1;", "node.items.push(1);", "set(&node.value);",
                          "node.wide = array<i32, 30>();", "_ = node.value;"}) {
    EXPECT_THAT(failure_of(node + use + "}"), HasSubstr("3 none-reference")) << use;
  }
}

TEST(HostErrors, AreShownInTheUsersCode) {
  EXPECT_THAT(failure_of("fn frame() {\n list<i32>().pop(); }"), HasSubstr("2 bad-argument"));
  EXPECT_THAT(failure_of("fn frame() {\n list<i32>().remove(4); }"), HasSubstr("2 out-of-range"));
  EXPECT_THAT(failure_of("fn frame() {\n let m = mesh(\"a.glb\"); }"), HasSubstr("2 missing-file"));
  EXPECT_EQ(failure_of("fn check(n: i32) {\n assert(n > 0, \"n is {n}\"); }\n fn frame() { check(0); }"),
            "2 assertion: n is 0");
}

TEST(HostErrors, EndRunawayRecursionAndHugeFrames) {
  EXPECT_THAT(failure_of("fn f(n: i32) -> i32 {\n return f(n + 1) + 1; }\n fn frame() { f(0); }"),
              HasSubstr("2 stack-overflow"));
  EXPECT_THAT(failure_of("fn frame() { var a: array<f32, 16777216>; var b = a; a[1] = 1; print(b[1]); }"),
              HasSubstr("1 stack-overflow"));
}

TEST(HostErrors, EndWhatGrowsWithoutEnd) {
  for (const char* growth :
       {"numbers.push(1);", "text += text;", "rows.push(list<i32>()); rows[rows.len - 1].resize(999);"}) {
    Running running(fmt::format(R"(var numbers = list<i32>(); var text = "a"; var rows = list<list<i32>>();
                                   fn frame() {{ while (true) {{ {} }} }})",
                                growth));
    // Memory that is reserved and never touched brings the limit near at no cost.
    const Ref ballast = running.heap.make_list({}, false);
    running.heap.pin(ballast);
    running.heap.list(ballast).reserve((vm::Heap::max_bytes - (size_t{1} << 20U)) / sizeof(Word));
    running.heap.collect();
    EXPECT_EQ(error_id(running.frame()), "out-of-memory") << growth;
  }
}

TEST(HostErrors, KeepWhatWasAssignedAndLeaveTheMachineUsable) {
  Running running("var n = 0; fn frame() { n++; assert(n != 1); n += 10; }");
  EXPECT_EQ(error_id(running.frame()), "assertion");
  EXPECT_EQ(running.variable("n"), 1);
  must(running.frame());
  EXPECT_EQ(running.variable("n"), 12);
}

TEST(HostTime, EndsLoopsAndRecursionAtTheLimit) {
  for (const char* source : {"var n = 1; fn frame() {\n while (n > 0) { } }",
                             "fn f(n: i32) {\n if (n > 0) { f(n - 1); f(n - 1); } }\n fn frame() { f(60); }",
                             "var a: array<f32, 4000000>; var b = a; fn frame() {\n while (true) { a = b; } }"}) {
    Running running(source);
    running.machine.set_time_limit(10ms);
    const Result<> result = running.frame();
    ASSERT_EQ(error_id(result), "time-limit");
    EXPECT_EQ(result.error().place.line, 2);
  }
}

TEST(HostTime, DoesNotCountLoading) {
  Running running(R"(fn frame() { let picture = image("a.png"); for (i in 0..100000) { } })");
  running.loading_time = 400ms;
  running.machine.set_time_limit(300ms);
  EXPECT_EQ(error_id(running.frame()), "ok");
}

TEST(HostTime, EndsWhenAnotherThreadInterrupts) {
  Running running("fn frame() { while (true) { } }");
  std::atomic<bool> flag = false;
  running.machine.set_interrupt_flag(&flag);
  const std::jthread other([&] { flag = true; });
  EXPECT_EQ(error_id(running.frame()), "interrupted");
}

TEST(HostMemory, CollectsDuringACallAndKeepsWhatIsInUse) {
  Running running(R"(
    @reference struct Named { name: string, items: list<string> }
    fn churn(n: i32) -> string { for (i in 0..3000) { let s = "{i}"; } return "n{n}"; }
    fn join(a: string, b: string, c: Named) -> string { if (a == "") { return b; } return a + b + c.name + c.items[0]; }
    fn named(n: i32) -> Named { let made = Named(churn(n), list<string>()); made.items.push(churn(n + 1)); return made; }
    fn frame() { for (i in 0..20) { assert(join(churn(i), churn(1), named(2)) == "n{i}n1n2n3"); } })");
  must(running.machine.call(*running.machine.program().find_export("frame")));
  EXPECT_LT(running.heap.live_objects(), 5000);
}

TEST(HostMemory, GivesResourcesBackDuringACall) {
  Running running("fn frame() { for (i in 0..1000) { let t = texture(64, 64); } }");
  must(running.frame());
  EXPECT_LT(running.most_resources, 100);
  EXPECT_EQ(running.resources, 0);
}

TEST(HostMemory, IsNotAllocatedInASteadyFrame) {
  Running running(R"(
    var title = ""; var kept = list<f32>();
    fn depth(n: i32) -> i32 { if (n == 0) { return 0; } return depth(n - 1) + 1; }
    fn frame() {
      let points = list<vec3f>();
      kept.clear();
      for (i in 0..500) { points.push(vec3f(f32(i))); kept.push(1); }
      title = "a line that is too long to lie inside its string: {points[7]} {depth(500)}";
    })");
  for (int i = 0; i < 5; ++i) must(running.frame());
  EXPECT_EQ(count_allocations([&] {
              for (int i = 0; i < 200; ++i) must(running.frame());
            }),
            0);
}

TEST(HostCode, SpendsOneInstructionOnEachOperationAndOneOnTheLoop) {
  const auto program = program_of(R"(@export fn total(n: i32, step: vec3f) -> vec3f {
                                       var sum = vec3f();
                                       for (i in 0..n) { sum += step; }
                                       return sum;
                                     })");
  const std::vector<Instruction>& code = program->bytecode.code;
  const auto count = std::ranges::find(code, Opcode::count_i32, &Instruction::op);
  ASSERT_NE(count, code.end());
  EXPECT_EQ(static_cast<int32_t>(count->c), -1);
}

TEST(HostCode, HandlesALongChainOfCalls) {
  std::string source = "fn f0(n: i32) -> i32 { return n; }";
  for (int i = 1; i <= 3000; ++i) source += fmt::format("fn f{}(n: i32) -> i32 {{ return f{}(n) + 1; }}", i, i - 1);
  EXPECT_EQ(output_of(source + "fn setup() { print(f3000(0)); }"), "3000");
}

}  // namespace
}  // namespace limn::test
