// Compiled compute stages, run: buffer layout, pointers, atomics and workgroup memory.

#include <bit>

#include "compiler/compiler.hpp"
#include "rhi/rig.hpp"

namespace limn::rhi {
namespace {

using Words = std::vector<uint32_t>;

Words ascending(uint32_t count) {
  Words words(count);
  for (uint32_t i = 0; i < count; ++i) words[i] = i;
  return words;
}

class Kernels : public testing::Test, public Rig {
 protected:
  Kernels() : Rig(BackendKind::vulkan) {}

  /// Runs `main`. `source` starts with the type of `data`, a storage buffer that holds `words`.
  Words run(const std::string& source, const Words& words, uint32_t groups = 1) {
    MemoryResolver resolver;
    resolver.set("main.limn", "@group(0) @binding(0) var<storage, read_write> data: " + source);
    const Compilation compilation = Compiler().compile(resolver, "main.limn");
    if (!compilation.shaders) throw std::runtime_error(to_string(compilation.diagnostics.front()));
    const Blueprint blueprint = must(compilation.shaders->link(std::vector<std::string>{"main"}, {}));
    const Shader shader = must(device->create_shader({"kernel", blueprint.code.spirv}));
    const Pipeline pipeline =
        must(device->create_pipeline(ComputePipelineDesc{"kernel", {&storage_layout, 1}, {shader}}));
    must(device->wait(pipeline));
    const Buffer data = buffer(words, Usage::storage);
    encoder().set_pipeline(pipeline);
    encoder().set_bind_group(0,
                             must(device->create_bind_group({"data", storage_layout, list<BindGroupEntry>({{data}})})));
    encoder().dispatch(groups);
    return read(data);
  }
};

TEST_F(Kernels, WholeStructsAreCopiedWithoutTheirPadding) {
  EXPECT_EQ(run(R"(array<Item>;
    struct Item { a: u32, @align(8) b: vec2u, @size(8) c: array<u32, 1> }
    @compute @workgroup_size(1) fn main() { var item = data[0]; item.a = arrayLength(&data); data[1] = item; })",
                ascending(12)),
            (Words{0, 1, 2, 3, 4, 5, 2, 7, 2, 3, 4, 11}));
}

TEST_F(Kernels, AWholeBufferCanBeLoadedAndStored) {
  EXPECT_EQ(run(R"(Data;
    struct Data { a: u32, b: array<u32, 2> }
    @compute @workgroup_size(1) fn main() { let copy = data; data = Data(copy.b[1], array(copy.a, 7)); })",
                {1, 2, 3}),
            (Words{3, 1, 7}));
}

TEST_F(Kernels, AnIndexPastTheEndStaysInsideTheBuffer) {
  EXPECT_EQ(run(R"(Data;
    struct Data { first: u32, rest: array<u32> }
    @compute @workgroup_size(1) fn main() { data.first = data.rest[1000] + arrayLength(&data.rest); })",
                {0, 10, 20}),
            (Words{22, 10, 20}));
}

TEST_F(Kernels, PointersIntoAnyMemoryCanBePassed) {
  EXPECT_EQ(run(R"(array<vec2u, 3>;
    var<private> own = array(5u, 6u);
    fn bump(p: ptr<storage, vec2u, read_write>, by: ptr<private, u32>) { (*p).y += *by; *by += 1; }
    fn bump_twice(all: ptr<storage, array<vec2u, 3>, read_write>, i: u32) { bump(&all[i], &own[i]); bump(&all[2], &own[i]); }
    @compute @workgroup_size(1) fn main() { bump_twice(&data, data[0].y); })",
                ascending(6)),
            (Words{0, 1, 2, 9, 4, 12}));
}

TEST_F(Kernels, WorkgroupMemoryStartsAtZeroAndAtomicsAddUp) {
  EXPECT_EQ(run(R"(array<atomic<u32>, 4>;
    var<workgroup> sum: atomic<u32>;
    var<workgroup> least: atomic<i32>;
    @compute @workgroup_size(4, 2) fn main(@builtin(local_invocation_index) local: u32, @builtin(global_invocation_index) index: u32) {
      atomicAdd(&sum, local);
      atomicMin(&least, -i32(local));
      let total = workgroupUniformLoad(&sum);
      if (local == 0) { atomicAdd(&data[0], total); atomicMax(&data[1], u32(-atomicLoad(&least))); }
      atomicOr(&data[2], 1u << index);
      if (index == 0) { while (!atomicCompareExchangeWeak(&data[3], 7, 9).exchanged) {} }
    })",
                {0, 0, 0, 7}, 3),
            (Words{84, 7, 0xFFFFFF, 9}));
}

TEST_F(Kernels, SubgroupsWorkAtAnyWidth) {
  if (!device.has(Capability::subgroups)) GTEST_SKIP() << "no subgroups";
  EXPECT_EQ(run(R"(array<atomic<u32>, 2>;
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) index: u32, @builtin(subgroup_invocation_id) lane: u32) {
      let sum = subgroupAdd(index);
      if (subgroupElect()) { atomicAdd(&data[0], sum); }
      atomicAdd(&data[1], u32(subgroupExclusiveAdd(1u) == lane));
    })",
                {0, 0}),
            (Words{2016, 64}));
}

TEST_F(Kernels, HalvesAndDoublesLieInBuffersAsWgslSays) {
  if (!device.has(Capability::f16) || !device.has(Capability::f64)) GTEST_SKIP() << "no f16 or f64";
  const auto third = std::bit_cast<std::array<uint32_t, 2>>(1.0 / 3);
  EXPECT_EQ(run(R"(Data;
    struct Data { a: f16, b: vec2h, c: f64 }
    @compute @workgroup_size(1) fn main() { data.c = 1 / f64(data.a); data.b = vec2(data.a, -0.5) * 2; })",
                {0xAAAA4200, 0, 0, 0}),
            (Words{0xAAAA4200, 0xBC004600, third[0], third[1]}));
}

}  // namespace
}  // namespace limn::rhi
