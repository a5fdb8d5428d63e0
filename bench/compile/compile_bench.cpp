// The time from source to SPIR-V for one 150-line shader, in a warm process, beside glslang and naga.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <spirv-tools/libspirv.hpp>

#include "base/check.hpp"
#include "compiler/compiler.hpp"

#ifdef LIMN_WITH_WGPU
#include <webgpu.h>
#endif

namespace limn {
namespace {

std::string read(std::string_view path) { return FileResolver(LIMN_BENCH_DIR).read(path).value(); }

std::string sketch() { return read("shader.wgsl") + "fn frame() { shade (p) { return picture(p.uv, env.time); } }\n"; }

void check_spirv(const std::vector<uint32_t>& code) {
  LIMN_CHECK(spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Validate(code));
}

/// The text differs in each round, so that it is parsed every time.
Compilation compile_rounds(benchmark::State& state, const std::string& source, const CompileOptions& options = {}) {
  Compiler compiler;
  MemoryResolver files;
  Compilation result;
  bool odd = false;
  while (state.KeepRunning()) {
    odd = !odd;
    files.set("main.limn", source + (odd ? " " : "\n"));
    result = compiler.compile(files, "main.limn", options);
    LIMN_CHECK(!result.failed());
  }
  return result;
}

/// A `shade` gives two modules: a draw and a kernel.
void limn_to_spirv(benchmark::State& state) {
  check_spirv(compile_rounds(state, sketch()).program->blueprints.at(0).code.spirv);
}

void limn_draw_to_spirv(benchmark::State& state) {
  const std::string source = read("shader.wgsl") + R"(fn frame() { draw (vertices: 3) {
    vertex (v) { return vec4f(f32(v.index % 2 * 4 - 1), f32(v.index / 2 * 4 - 1), 0, 1); }
    fragment (f) { return picture(f.uv, env.time); }
  } })";
  check_spirv(compile_rounds(state, source).program->blueprints.at(0).code.spirv);
}

void limn_check(benchmark::State& state) { compile_rounds(state, sketch(), {.check_only = true}); }

/// A whole sketch, with seven sites, its host code and the parts of `std/` that it uses.
void limn_showcase(benchmark::State& state) { compile_rounds(state, read("../../examples/showcase.limn")); }

/// Ten lines to a function; half of the functions run on each processor.
void limn_lines(benchmark::State& state) {
  std::string source;
  std::array<std::string, 2> calls;
  for (int64_t i = 0; i < state.range(0) / 11; ++i) {
    source += fmt::format(
        "fn g{0}(p: vec3f) -> f32 {{\n  var sum = {0}.0;\n  for (i in 0..3) {{\n    let q = p * f32(i) + sin(p.zxy);\n"
        "    if (length(q) > sum) {{\n      sum += dot(q, p);\n    }}\n  }}\n  return sum;\n}}\n",
        i);
    calls[i % 2] += fmt::format("  sum += g{}(vec3f(sum));\n", i);
  }
  source += "fn frame() {\n  var sum = 0.0;\n" + calls[0] + "  let start = sum;\n  shade (p) {\n  var sum = start;\n" +
            calls[1] + "  return vec4f(sum); }\n}\n";
  compile_rounds(state, source);
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void glslang_to_spirv(benchmark::State& state) {
  const std::string source = "#version 450\n" + read("shader.glsl") +
                             "layout(binding = 0) uniform Block { vec2 size; float time; };\n"
                             "layout(location = 0) out vec4 color;\n"
                             "void main() { color = picture(gl_FragCoord.xy / size, time); }\n";
  const char* text = source.c_str();
  const auto compile = [&] {
    const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
    glslang::TShader shader(EShLangFragment);
    shader.setStrings(&text, 1);
    shader.setEnvInput(glslang::EShSourceGlsl, EShLangFragment, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
    LIMN_CHECK(shader.parse(GetDefaultResources(), 450, false, rules));
    glslang::TProgram program;
    program.addShader(&shader);
    LIMN_CHECK(program.link(rules));
    std::vector<uint32_t> code;
    glslang::GlslangToSpv(*program.getIntermediate(EShLangFragment), code);
    return code;
  };
  glslang::InitializeProcess();
  check_spirv(compile());
  while (state.KeepRunning()) benchmark::DoNotOptimize(compile());
}

#ifdef LIMN_WITH_WGPU
WGPUDevice wgpu_device() {
  const auto keep = [](auto /*status*/, auto object, WGPUStringView /*message*/, void* slot, void* /*unused*/) {
    *static_cast<decltype(object)*>(slot) = object;
  };
  // wgpu-native calls back before it returns.
  WGPUAdapter adapter = nullptr;
  wgpuInstanceRequestAdapter(wgpuCreateInstance(nullptr), nullptr,
                             {.callback = keep, .userdata1 = static_cast<void*>(&adapter)});
  WGPUDevice device = nullptr;
  wgpuAdapterRequestDevice(adapter, nullptr, {.callback = keep, .userdata1 = static_cast<void*>(&device)});
  return device;
}

/// `createShaderModule` parses and validates, and writes no code. wgpu aborts if the shader is wrong.
void naga_check(benchmark::State& state) {
  static WGPUDevice device = wgpu_device();
  const std::string source = read("shader.wgsl") +
                             "@group(0) @binding(0) var<uniform> block: vec3f;\n"
                             "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {\n"
                             "  return picture(at.xy / block.xy, block.z);\n}\n";
  const WGPUShaderSourceWGSL wgsl{{nullptr, WGPUSType_ShaderSourceWGSL}, {source.data(), source.size()}};
  const WGPUShaderModuleDescriptor descriptor{&wgsl.chain};
  while (state.KeepRunning()) wgpuShaderModuleRelease(wgpuDeviceCreateShaderModule(device, &descriptor));
}
BENCHMARK(naga_check)->Unit(benchmark::kMicrosecond);
#endif

BENCHMARK(limn_check)->Unit(benchmark::kMicrosecond);
BENCHMARK(glslang_to_spirv)->Unit(benchmark::kMicrosecond);
BENCHMARK(limn_to_spirv)->Unit(benchmark::kMicrosecond);
BENCHMARK(limn_draw_to_spirv)->Unit(benchmark::kMicrosecond);
BENCHMARK(limn_showcase)->Unit(benchmark::kMicrosecond);
BENCHMARK(limn_lines)->Arg(1000)->Arg(10000)->Arg(100000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace limn

BENCHMARK_MAIN();
