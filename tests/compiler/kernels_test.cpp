#include "compiler/mistakes.hpp"

namespace limn::test {
namespace {

const std::string resources =
    "var b = buffer<f32>(4); var w = workspace<f32>(4); var a = atomics<i32>(4); var l = append_list<i32>(4); var t = "
    "texture(2, 2); ";

TEST(KernelErrors, NameWhatAKernelCannotDo) {
  expect_each({{"racing-update", "parallel for (i in 0..4) { ^b[i + 1] += 1; }"},
               {"racing-update", "parallel for (p in t) { ^t[p.xy + 1] += vec4f(1); }"},
               {"racing-update", "parallel for (i in 0..4) { ^a[i] += 1; }"},
               {"reads-and-pushes", "parallel for (i in 0..4) { ^l.push(l[i]); }"},
               {"reads-and-pushes", "parallel for (i in 0..4) { l.push(1); b[i] = f32(^l.count); }"},
               {"wrong-stage", "shade (p) { ^b[0] = 1; return vec4f(); }"},
               {"assigns-capture", "var x = 0; parallel for (i in 0..4) { ^x = i; }"},
               {"misplaced-jump", "parallel for (i in 0..4) { ^break; }"},
               {"misplaced-jump", "parallel for (i in 0..4) { ^return; }"},
               {"gpu-only", "parallel for (i in 0..4) { ^workgroupBarrier(); }"},
               {"host-only", "parallel for (i in 0..4) { ^parallel for (j in 0..4) {} }"},
               {"host-only", "parallel for (i in 0..4) { ^b.clear(); }"},
               {"type-mismatch", "parallel for (i in ^b) {}"},
               {"syntax", "^parallel for (var i = 0; i < 4; i++) {}"},
               {"bad-type", "var c: ^Buffer<string>;"},
               {"bad-type", "var c: ^Atomics<vec2f>;"},
               {"unused-result", "^gpu.finished();"}},
              resources + "fn frame() { ", " }");
}

TEST(KernelErrors, TellTheFormsOfTextureApart) {
  expect_each({{"type-mismatch", "_ = v[^vec2i()];"},
               {"type-mismatch", "t = ^v;"},
               {"type-mismatch", "shade (p in ^v) { return vec4f(); }"},
               {"wrong-stage", "shade (p) { ^v[vec3i()] = vec4f(); return vec4f(); }"},
               {"racing-update", "parallel for (p in t) { ^v[vec3i(p.xy, 0)] += vec4f(1); }"},
               {"host-only", "parallel for (p in v) { ^v.mips(); }"},
               {"unknown-member", "parallel for (p in t) { _ = p.^direction; }"}},
              resources + "var v = texture(2, 2, 2); fn frame() { ", " }");
  expect_each({{"bad-type", "@uniform(material) var ^sky: CubeTexture;"}});
}

TEST(KernelErrors, NameWhatADispatchLacks) {
  expect_each({{"argument-count", "^dispatch(k, data: b);"},
               {"argument-count", "^dispatch(k, groups: 1);"},
               {"unknown-argument", "dispatch(k, groups: 1, data: b, other: ^1);"},
               {"type-mismatch", "dispatch(k, groups: 1, data: ^a);"},
               {"not-a-function", "dispatch(^frame, groups: 1);"}},
              resources +
                  "@group(0) @binding(0) var<storage, read_write> data: array<f32>; "
                  "@compute @workgroup_size(1) fn k() { data[0] = 1; } fn frame() { ",
              " }");
}

TEST(KernelErrors, IncludeABarrierThatNotAllReach) {
  const auto with = [](const std::string& condition) {
    return resources +
           "fn frame() { dispatch(k, groups: 1, n: 1); } @compute @workgroup_size(4) "
           "fn k(@builtin(local_invocation_index) i: u32, n: i32) { if (" +
           condition + ") { ";
  };
  for (const char* condition : {"i == 0", "w[0] > 0", "b[i] > 0"})
    expect_each({{"not-uniform", "^workgroupBarrier();"}}, with(condition), " } }");
  EXPECT_EQ(errors_of(with("b[n] > 0") + "workgroupBarrier(); } }"), "");
}

}  // namespace
}  // namespace limn::test
