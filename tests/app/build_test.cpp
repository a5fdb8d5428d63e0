#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "app/process.hpp"

namespace limn::app {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view sketch = R"(
  var tint = vec3f(1);
  var picture = texture(4, 4);
  fn frame() {
    let wave = sin(env.time);
    draw (cube(), depth: .reversed, compare: .always, blend: .add) {
      vertex (v) { out uv = v.uv; return vec4f(v.position * wave, 1); }
      fragment (f) { return picture.sample(f.uv).rgb * tint; }
    }
  }

  @uniform(material) var color = vec4f(1, 0, 0, 1);
  @uniform(material) var albedo: Texture;
  @vertex fn place(@location(0) position: vec3f) -> @builtin(position) vec4f { return vec4f(position, 1); }
  @fragment fn paint() -> @location(0) vec4f { return color * albedo.sample(vec2f()); }
  program solid { vertex: place, fragment: paint })";

constexpr std::string_view kernel = R"(override radius: i32;
  @group(0) @binding(0) var<storage, read_write> sums: array<i32>;
  @group(0) @binding(1) var picture: texture_storage_2d<r32sint, write>;
  @compute @workgroup_size(64) fn blur(@builtin(global_invocation_id) id: vec3u) {
    sums[id.x] *= radius;
    textureStore(picture, id.xy, vec4(sums[0]));
  })";

class Build : public Program {
 protected:
  void succeed(const Strings& arguments) {
    Process process = start(arguments);
    EXPECT_EQ(process.status(), 0);
    EXPECT_EQ(process.err() + process.out(), "");
  }

  /// Gives standard error, and expects the folder to stay as it was.
  std::string failure(const Strings& arguments, int status) {
    const Strings before = files();
    Process process = start(arguments);
    EXPECT_EQ(process.status(), status);
    EXPECT_EQ(files(), before);
    return process.err();
  }

  json blueprints() const { return json::parse(read("out/blueprints.json")); }

  /// What the validator objects to.
  std::string schema_faults(const json& document) {
    folder.write("document.json", document.dump());
    Process validator(
        {"/usr/bin/jsonschema", "--instance", "document.json", test::source_path("docs/blueprints.schema.json")},
        folder.folder());
    return validator.status() == 0 ? "" : validator.err();
  }
};

TEST_F(Build, WritesEachFormOfEachSiteAndProgram) {
  save(sketch);
  succeed({"build", "main.limn", "-o", ".", "--emit", "wgsl,spirv", "--emit", "glsl"});
  EXPECT_EQ(files(), (Strings{"main.limn", "site-0.frag", "site-0.spv", "site-0.vert", "site-0.wgsl", "solid.frag",
                              "solid.spv", "solid.vert", "solid.wgsl"}));
  EXPECT_THAT(read("solid.wgsl"), HasSubstr("fn paint("));
  EXPECT_THAT(read("site-0.vert"), StartsWith("#version 300 es\n"));
  EXPECT_THAT(read("solid.spv"), StartsWith("\x03\x02\x23\x07"));
}

TEST_F(Build, BlueprintsFollowTheirSchemaWhichIsStrict) {
  folder.write("kernel.wgsl", kernel);
  succeed({"build", "kernel.wgsl", "-o", "out", "--emit", "blueprints", "--set", "radius=2"});
  json document = blueprints();
  save(sketch);
  succeed({"build", "main.limn", "-o", "out", "--emit", "blueprints"});
  for (const json& each : json(blueprints()["blueprints"])) document["blueprints"].push_back(each);
  ASSERT_EQ(document["blueprints"].size(), 3);
  EXPECT_EQ(schema_faults(document), "");

  document["blueprints"][1]["site"]["uniforms"]["fields"][0]["type_id"] = 7;
  EXPECT_THAT(schema_faults(document), HasSubstr("type_id"));
}

TEST_F(Build, BlueprintsNameCapturesAsTheSourceDoesWhateverIsAroundThem) {
  save(sketch);
  succeed({"build", "main.limn", "-o", "out", "--emit", "blueprints"});
  const json site = blueprints()["blueprints"][0]["site"];
  EXPECT_EQ(site["uniforms"]["fields"], json::parse(R"([
    {"name": "wave", "type": "f32", "origin": "captured", "offset": 0, "size": 4, "from": 6, "words": 1},
    {"name": "tint", "type": "vec3f", "origin": "declared", "offset": 16, "size": 12, "from": 7, "words": 3}])"));
  EXPECT_EQ(site["bindings"][1]["name"], "picture.sampler");
  EXPECT_EQ(site["draw"]["attributes"][1], json::parse(R"({"name": "uv", "location": 3, "format": "float32x2"})"));

  save("struct Extra { a: array<i32, 7> } var extra = Extra();" + std::string(sketch));
  succeed({"build", "main.limn", "-o", "out", "--emit", "blueprints"});
  EXPECT_EQ(blueprints()["blueprints"][0]["site"], site);
}

TEST_F(Build, AnOverrideNeedsAValueWhichCheckDoesNot) {
  folder.write("kernel.wgsl", kernel);
  const auto with = [](const Strings& more) {
    Strings arguments{"build", "kernel.wgsl", "-o", "out", "--emit", "wgsl"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  };
  succeed({"check", "kernel.wgsl"});
  EXPECT_THAT(failure(with({}), 1), HasSubstr("error[unset-override]: 'blur' needs a value for 'radius'"));
  EXPECT_THAT(failure(with({"--set", "radius=wide"}), 2), HasSubstr("error[bad-setting]"));
  EXPECT_THAT(failure(with({"--set", "radius=1", "--set", "radios=1"}), 2), HasSubstr("error[unknown-override]"));
  succeed(with({"--set", "radius=-3"}));
  EXPECT_THAT(read("out/blur.wgsl"), HasSubstr("*= -3i"));
}

TEST_F(Build, WritesNothingIfATargetLacksSomething) {
  folder.write("kernel.wgsl", kernel);
  EXPECT_THAT(failure({"build", "kernel.wgsl", "-o", "out", "--emit", "spirv,glsl", "--set", "radius=1"}, 1),
              HasSubstr("error[target-lacks]: webgl2 lacks 'compute'"));
  EXPECT_THAT(failure({"check", "kernel.wgsl", "--target", "webgl2"}, 1), StartsWith("kernel.wgsl:4:"));
}

TEST_F(Build, CheckHoldsSitesToEachTarget) {
  save("fn frame() { shade (p) { return vec4f(f32(f64(p.uv.x))); } }");
  succeed({"check", "main.limn", "--target", "vulkan"});
  EXPECT_THAT(failure({"check", "main.limn"}, 1), HasSubstr("webgpu lacks 'f64'"));
}

TEST_F(Build, NeverWritesOverASourceNorHalfItsFiles) {
  folder.write("blur.wgsl", kernel);
  EXPECT_THAT(failure({"build", "blur.wgsl", "-o", ".", "--emit", "wgsl", "--set", "radius=1"}, 2),
              HasSubstr("is a source of this build"));
  EXPECT_EQ(read("blur.wgsl"), kernel);

  save(sketch);
  std::filesystem::create_directory(folder.path("solid.spv"));
  EXPECT_THAT(failure({"build", "main.limn", "-o", ".", "--emit", "wgsl,spirv"}, 3), HasSubstr("error[cannot-write]"));
}

TEST_F(Build, RefusesAFileWithNoShaders) {
  save("fn frame() {}");
  EXPECT_THAT(failure({"build", "main.limn", "-o", "out", "--emit", "wgsl"}, 1), HasSubstr("error[no-shaders]"));
}

}  // namespace
}  // namespace limn::app
