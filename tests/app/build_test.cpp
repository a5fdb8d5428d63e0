#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>

#include "app/process.hpp"
#include "assets/pack.hpp"
#include "support/results.hpp"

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

TEST_F(Build, BlueprintsCarryWhatASitePrintsAndNoBudgetForLoops) {
  save(R"(fn frame() { parallel for (i in 0..4) {
    var x = 0.0; while (x < 1) { x += env.delta; }
    print("item {i}"); } })");
  succeed({"build", "main.limn", "-o", "out", "--emit", "blueprints"});
  EXPECT_EQ(schema_faults(blueprints()), "");
  const json messages = blueprints()["blueprints"][0]["site"]["reporting"]["messages"];
  ASSERT_EQ(messages.size(), 1);
  EXPECT_EQ(messages[0]["line"], 3);
  EXPECT_EQ(messages[0]["pieces"][0]["text"], "item ");
  EXPECT_EQ(messages[0]["pieces"][1]["words"], 1);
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
  folder.write("kernel.wgsl", "override n = 8; @compute @workgroup_size(n) fn blur() {}");
  EXPECT_THAT(failure(with({"--set", "n=0"}), 1), HasSubstr("cannot have this value for 'n'"));
}

TEST_F(Build, WritesNothingIfATargetLacksSomething) {
  folder.write("kernel.wgsl", kernel);
  EXPECT_THAT(failure({"build", "kernel.wgsl", "-o", "out", "--emit", "spirv,glsl", "--set", "radius=1"}, 1),
              HasSubstr("error[target-lacks]: webgl2 lacks 'compute'"));
  EXPECT_THAT(failure({"check", "kernel.wgsl", "--target", "webgl2"}, 1), StartsWith("kernel.wgsl:4:"));
}

TEST_F(Build, CheckFindsAKernelThatCannotFallBackToTheCpu) {
  folder.write("looks.limn", R"(fn fill(all: Texture) { parallel for (p in all) { all[p.xy] = vec4f(1); } }
    @feature fn white(view: View) { fill(view.transient()); })");
  succeed({"check", "looks.limn"});
  EXPECT_THAT(failure({"check", "looks.limn", "--target", "webgl2"}, 1),
              HasSubstr("looks.limn:2:17: error[target-lacks]: webgl2 lacks 'compute'"));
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
  save("let b = buffer<i32>(4); fn frame() { parallel for (i in 0..4) { b[i] = i; } }");
  EXPECT_THAT(failure({"build", "main.limn", "-o", "out", "--emit", "glsl"}, 1), HasSubstr("error[no-shaders]"));
}

TEST_F(Build, APackServesEveryCommandWithoutItsSourcesAndFindsAssetsBesideIt) {
  folder.write("art/main.limn",
               "import package::lib::flip::flip;\nlet ramp = image(\"ramp.png\");\n"
               "fn frame() { shade (p) { return flip(ramp[p.xy]); } }");
  folder.write("art/lib/flip.wgsl", "fn flip(color: vec4f) -> vec4f { return color.bgra; } // é");
  succeed({"build", "art/main.limn", "-o", "art.limnpack"});
  std::filesystem::remove_all(folder.path("art"));
  folder.write("lib/flip.limn", "This must not stand in for what was packed.");
  EXPECT_THAT(failure({"render", "art.limnpack", "-o", "out.png"}, 1),
              StartsWith("art.limnpack/main.limn:2:12: error[missing-file]"));

  write_ramp();
  succeed({"render", "art.limnpack", "--size", "256x2", "-o", "out.png"});
  EXPECT_EQ(png("out.png").at(0, 1), (Rgb{255, 0, 0}));
  folder.write("ART.LIMNPACK", read("art.limnpack"));
  succeed({"check", "art.limnpack", "ART.LIMNPACK"});
  succeed({"run", "art.limnpack", "--headless", "--frames", "1", "--backend", "null"});
  succeed({"build", "art.limnpack", "-o", "out", "--emit", "wgsl"});
  EXPECT_THAT(read("out/site-0.wgsl"), HasSubstr("@fragment"));
  succeed({"build", "art.limnpack", "-o", "again.limnpack"});
  EXPECT_EQ(read("again.limnpack"), read("art.limnpack"));
}

TEST_F(Build, ARunningPackReloadsWhenItIsBuiltAgain) {
  save("fn frame() { print(111); }");
  succeed({"build", "main.limn", "-o", "a.limnpack"});
  Process process = start({"run", "a.limnpack", "--headless", "--backend", "null"});
  ASSERT_TRUE(eventually([&] { return process.out().starts_with("111\n"); })) << process.err();
  save("fn frame() { print(222); }");
  succeed({"build", "main.limn", "-o", "a.limnpack"});
  EXPECT_TRUE(eventually([&] { return process.out().ends_with("222\n"); }));
}

TEST_F(Build, OnlyAProgramThatCompilesIsPackedAndOnlyUnderAPacksName) {
  save("fn frame() { nothing(); }");
  EXPECT_THAT(failure({"build", "main.limn", "-o", "a.limnpack"}, 1), StartsWith("main.limn:1:14: error["));
  EXPECT_THAT(failure({"build", "main.limn", "-o", "main.limn"}, 2), HasSubstr(".limnpack"));
  EXPECT_THAT(failure({"build", "main.limn", "-o", "a.limnpack", "--emit", "wgsl"}, 2), HasSubstr(".limnpack"));
  EXPECT_THAT(failure({"build", "main.limn", "-o", "a.limnpack", "--set", "a=1"}, 2), HasSubstr("--emit"));
}

// That file must never be built again: it stands for the packs that users have.
TEST_F(Build, APackOfVersionOneOpensAndANewerOrDamagedOneIsRefusedByName) {
  const std::string path = test::source_path("tests/app/inputs/version-1.limnpack");
  Process process = start({"render", path, "--size", "2x2", "-o", "out.png"});
  EXPECT_EQ(process.status(), 0);
  EXPECT_EQ(process.out(), "packed: 42\n");
  EXPECT_EQ(png("out.png").at(1, 1), (Rgb{188, 0, 255}));

  const std::string good = read(path);
  const auto changed = [&](std::string_view from, std::string_view to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  for (const auto& [bytes, id] : {std::pair(changed("\"limnpack\": 1", "\"limnpack\": 2"), "newer-pack"),
                                  {changed("21", "22"), "bad-pack"},
                                  {changed("\"sources\"", "\"sources\": [], \"old\""), "bad-pack"},
                                  {changed("\"entry\"", "\"start\""), "bad-pack"},
                                  {good.substr(0, good.size() / 2), "bad-pack"},
                                  {"{}", "bad-pack"},
                                  {"", "bad-pack"}}) {
    folder.write("x.limnpack", bytes);
    const std::string expected = std::string("error[") + id + "]: 'x.limnpack' is";
    EXPECT_THAT(failure({"check", "x.limnpack"}, 1), HasSubstr(expected));
    EXPECT_THAT(failure({"render", "x.limnpack", "--backend", "null", "-o", "x.png"}, 1), HasSubstr(expected));
  }
}

TEST(Packs, KeepAnyTextAndNoticeAnyChangeToIt) {
  std::mt19937 random(1);
  const auto text = [&] {
    constexpr std::array<std::string_view, 8> pieces{"a", "\"", "\\", "\r\n", "é", "/", {"\0", 1}, "\xEF\xBB\xBF"};
    std::string result;
    while (random() % 8 != 0) result += pieces[random() % pieces.size()];
    return result;
  };
  for (int round = 0; round < 300; ++round) {
    assets::Pack pack;
    for (int file = 0; file <= round % 3; ++file) pack.sources[pack.entry = text()] = text();
    std::string bytes = test::must(assets::encode_pack(pack));
    ASSERT_EQ(test::must(assets::decode_pack(bytes, "a")), pack);
    bytes[random() % bytes.size()] = static_cast<char>(random());
    ASSERT_EQ(assets::decode_pack(bytes, "a").value_or(pack), pack) << bytes;
  }
  EXPECT_EQ(test::error_id(assets::encode_pack({"\xFF", {{"\xFF", ""}}})), "bad-encoding");
}

}  // namespace
}  // namespace limn::app
