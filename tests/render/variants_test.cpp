// The renderer's programs, linked as a browser would have them.

#include <random>

#include "compiler/shaders.hpp"
#include "judges/docket.hpp"
#include "render/material_records.hpp"
#include "render/programs.hpp"
#include "render/rig.hpp"

namespace limn::test {
namespace {

constexpr std::string_view chainables = R"(
import std::render::material::Surface;
@surface fn wave(s: ptr<function, Surface>, map: Texture, height = 0.1) {
  s.position.y += height * sin(s.time);
  s.color *= map.sample(s.uv);
}
@pixel_effect fn sharpen(color: vec4f, p: Pixel, map: Texture) -> vec4f { return fwidth(color) + map.sample(p.uv); }
)";

/// Links a program with none of the flags, with all and with some, and leaves the WGSL for the judges.
void submit_variants(const Shaders& shaders, const std::vector<std::string>& stages, const Variant& least,
                     const std::vector<std::string_view>& flags) {
  std::mt19937 random(1);
  for (const double share : {0.0, 1.0, 0.3, 0.5, 0.7}) {
    Variant variant = least;
    for (const std::string_view flag : flags) {
      // It would hide most of the others.
      const bool hides = share == 1 && (flag == "unlit" || flag == "bare");
      if (std::bernoulli_distribution(share)(random) && !hides) variant.flags.emplace_back(flag);
    }
    const Blueprint blueprint = must(shaders.link(stages, {.spirv = false, .wgsl = true}, variant));
    EXPECT_THAT(blueprint.code.wgsl, HasSubstr("fn "));
    submit(blueprint);
  }
}

TEST(Variants, OfEveryStandardProgramLinkToWgsl) {
  MemoryResolver files;
  files.set("main.limn", std::string(chainables));
  const Compilation compilation =
      Compiler().compile(files, "main.limn", {.modules = {std::string(render::standard_module)}});
  ASSERT_TRUE(compilation.shaders);
  const Shaders& shaders = *compilation.shaders;

  std::vector<std::string_view> flags{
      "skinned",    "morphed",    "more_uvs",    "overridden",     "moving",          "bare",          "has_behind",
      "has_lights", "few_lights", "has_shadows", "has_rectangles", "has_sky_picture", "one_shadow",    "from_srgb",
      "resizes",    "per_sample", "to_display",  "ten_bits",       "stores_bytes",    "target_encodes"};
  std::ranges::copy(render::material_flag_names(), std::back_inserter(flags));
  for (const Shaders::Named& program : shaders.standard_programs()) {
    submit_variants(shaders, program.stages, {}, flags);
    if (std::ranges::count(program.stages, "std::render::mesh::place") != 0)
      submit_variants(shaders, program.stages, {{"surfaced"}, {"wave"}}, flags);
  }
  submit_variants(shaders, {"store_finished"}, {{}, {"tonemap"}}, flags);
  submit_variants(shaders, {"std::render::screen::cover", "finish"}, {{"in_step"}, {"sharpen", "tonemap"}}, flags);
}

}  // namespace
}  // namespace limn::test
