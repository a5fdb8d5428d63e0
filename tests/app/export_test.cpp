#include <gmock/gmock.h>
#include <zlib.h>

#include <cstring>
#include <regex>

#include "app/export/models.hpp"
#include "app/models.hpp"
#include "app/sites.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::StartsWith;
using Texts = std::map<std::string, std::string>;

constexpr std::string_view plain = "fn frame() { shade (p) { return vec3f(p.uv, 0); } }";
constexpr std::string_view with_scene = "var scene = Scene(); fn frame() { render(scene, Camera()); }";
constexpr std::string_view with_barrier = R"(fn frame() {}
  @compute @workgroup_size(64) fn meet() { workgroupBarrier(); })";
/// Two texels: 1 in all channels, and 4.
constexpr std::string_view radiance =
    "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x80\x80\x81\x80\x80\x80\x83";

class Export : public SiteProgram {
 protected:
  /// Gives standard error.
  std::string succeed(const std::string& file, const Strings& options = {}) {
    Process process = start(call(file, options));
    EXPECT_EQ(process.status(), 0) << process.err();
    EXPECT_EQ(process.out(), "");
    return process.err();
  }

  /// Gives standard error, and expects the folder to stay as it was.
  std::string failure(const std::string& file, const Strings& options, int status) {
    const Texts before = tree("");
    Process process = start(call(file, options));
    EXPECT_EQ(process.status(), status) << process.err();
    EXPECT_EQ(tree(""), before);
    return process.err();
  }

  /// A folder is an empty text.
  Texts tree(std::string_view name) const {
    Texts all;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path(name))) {
      all[entry.path().lexically_relative(folder.path(name))] =
          entry.is_directory() ? "" : read(entry.path().lexically_relative(folder.folder()).string());
    }
    return all;
  }

  /// What the site has for each of the program's paths.
  Texts shipped() const {
    Texts files;
    const std::string module = read("site/sketch.js");
    const std::regex member(R"re("(.*)": here\("(files/[a-z0-9.-]+)"\))re");
    for (std::sregex_iterator each(module.begin(), module.end(), member), end; each != end; ++each)
      files[(*each)[1]] = read("site/" + (*each)[2].str());
    return files;
  }

  void expect_no_trace_of(std::string_view text) const {
    for (const auto& [path, bytes] : tree("site")) EXPECT_EQ((path + bytes).find(text), std::string::npos) << path;
  }

 private:
  static Strings call(const std::string& file, Strings options) {
    options.insert(options.begin(), {"export", file, "-o", "site"});
    return options;
  }
};

TEST_F(Export, TakesTheJavaScriptCoreAndLeavesTheFallbackUnfetched) {
  save(plain);
  EXPECT_THAT(succeed("main.limn"), HasSubstr("the JavaScript core on WebGPU, and the WASM core on WebGL2"));
  const Texts site = tree("site");
  EXPECT_THAT(site, Contains(Key("program.js")));
  EXPECT_EQ(site.at("limn/webgl2.wasm"), "as webgl2.wasm");
  for (const char* unused : {"limn/webgpu.wasm", "limn/widgets.js", "limn/media.js", "limn/images.js", "limn/serve.js"})
    EXPECT_THAT(site, Not(Contains(Key(unused))));
  EXPECT_EQ(shipped(), (Texts{{"main.limn", std::string(plain)}}));
  EXPECT_THAT(site.at("index.html"), HasSubstr(R"(<link rel="modulepreload" href="program.js">)"));
  EXPECT_THAT(site.at("index.html"), Not(testing::ContainsRegex("wasm|webgl2|files/")));
}

TEST_F(Export, ShipsTheJavaScriptCoreAloneIfAsked) {
  save(plain);
  succeed("main.limn", {"--core", "js"});
  EXPECT_THAT(shipped(), IsEmpty());
  EXPECT_THAT(tree("site"), Not(Contains(Key("limn/wasm-core.js"))));
  save(with_scene);
  EXPECT_THAT(failure("main.limn", {"--core", "js"}, 1), testing::ContainsRegex("core-lacks.*scene"));
}

TEST_F(Export, TakesTheWasmCoreForASceneAndTheFontForText) {
  save(with_scene);
  succeed("main.limn");
  EXPECT_THAT(tree("site"), Not(Contains(Key("program.js"))));
  EXPECT_THAT(read("site/index.html"), HasSubstr(R"(href="limn/webgpu.wasm" as="fetch")"));
  EXPECT_THAT(shipped(), ElementsAre(Key("main.limn")));
  save(R"(fn frame() { paint.text("hello", vec2f(8)); })");
  succeed("main.limn", {"--core", "wasm"});
  EXPECT_EQ(shipped()["<font.ttf>"], "as font.ttf");
}

TEST_F(Export, SaysWhyThereIsNoFallback) {
  save(with_barrier);
  EXPECT_THAT(succeed("main.limn"), HasSubstr("no WebGL2, because of line 2 of main.limn"));
  EXPECT_THAT(read("site/sketch.js"), HasSubstr("noFallback: \"of line 2 of main.limn"));
  EXPECT_THAT(tree("site"), Not(Contains(Key("limn/webgl2.wasm"))));
}

TEST_F(Export, SaysWhereItMissesTheWasmCore) {
  remove_wasm_core();
  save(with_scene);
  EXPECT_THAT(failure("main.limn", {}, 3), testing::ContainsRegex("error.no-wasm-core.*Emscripten"));
  save(plain);
  EXPECT_THAT(succeed("main.limn"), HasSubstr("warning[no-wasm-core]"));
  EXPECT_THAT(read("site/sketch.js"), HasSubstr("noFallback"));
}

TEST_F(Export, RefusesWhatWebGpuCannotRunAndNamesWhatItMayLack) {
  save("fn frame() { shade (p) { return vec3f(f32(f64(p.uv.x) / 3)); } }");
  EXPECT_THAT(failure("main.limn", {}, 1), testing::ContainsRegex("^main.limn:1:[0-9]+: error.target-lacks"));
  save("enable f16; fn frame() { shade (p) { return vec3f(f32(f16(p.uv.x) / 3)); } }");
  succeed("main.limn");
  EXPECT_THAT(read("site/sketch.js"), HasSubstr(R"(needs: ["shader-f16"])"));
}

TEST_F(Export, WritesSettingsAsValuesAndVariablesAsTypes) {
  save(R"(@slider(0, 9) var speed = 1.0; @slider(-5, 5) var count = 1; @toggle var on = false;
          @color var tint = vec3f(1); fn frame() { print(speed, count, on, tint); })");
  succeed("main.limn", {"--set", "speed=2.5", "--set", "count=-3", "--set", "on=1", "--set", "tint=#ff0000"});
  EXPECT_THAT(read("site/sketch.js"),
              HasSubstr("  \"count\": -3,\n  \"on\": true,\n  \"speed\": 2.5,\n  \"tint\": [1, 0, 0],\n"));
  EXPECT_THAT(read("site/sketch.d.ts"), HasSubstr("\"tint\": readonly [r: number, g: number, b: number];"));
  EXPECT_THAT(failure("main.limn", {"--set", "speed=10"}, 2), HasSubstr("bad-setting"));
  folder.write("toy.glsl", "void mainImage(out vec4 color, vec2 at) { color = vec4(1); }");
  EXPECT_THAT(failure("toy.glsl", {"--set", "speed=1"}, 2), HasSubstr("unknown-setting"));
}

TEST_F(Export, ShipsWhatIsLoadedNamedOrListedAndNothingElse) {
  write_ramp();
  const std::string ramp = read("ramp.png");
  for (const char* name :
       {"up.png", "a/take 1.png", "a/later #2 100%.png", "a/é/up.png", "a/extra.png", "a/more/3.png", "a/private.png"})
    folder.write(name, ramp);
  folder.write("a/notes.txt", "private");
  folder.write("a/more/notes.txt", "private");
  folder.write("a/unused.limn", "private");
  folder.write("a/main.limn", R"(var n = 1; var shown = image("take {n}.png");
    fn frame() {
      print("notes.txt");
      if (env.key("a")) { shown = image("later #2 100%.png"); }
      if (env.key("b")) { shown = image("../up.png"); }
      if (env.key("c")) { shown = image("é/up.png"); }
    })");
  succeed("a/main.limn", {"--asset", "a/extra.png", "--asset", folder.path("a/more")});
  Texts files = shipped();
  files.erase("main.limn");
  EXPECT_EQ(files, (Texts{{"../up.png", ramp},
                          {"extra.png", ramp},
                          {"later #2 100%.png", ramp},
                          {"more/3.png", ramp},
                          {"take 1.png", ramp},
                          {"é/up.png", ramp}}));
  EXPECT_EQ(tree("site/files").size(), 7);
}

TEST_F(Export, RefusesAnAssetThatIsMissingOrDamaged) {
  save("let shown = image(\"gone.png\");\nfn frame() { if (env.key(\"a\")) { _ = image(\"later.png\"); } }");
  EXPECT_THAT(failure("main.limn", {}, 1), StartsWith("main.limn:1:13: error[missing-file]"));
  write_ramp();
  fs::rename(folder.path("ramp.png"), folder.path("gone.png"));
  EXPECT_THAT(failure("main.limn", {"--asset", "other.png"}, 1), HasSubstr("no file 'other.png'"));
  EXPECT_THAT(succeed("main.limn"), StartsWith("warning[missing-file]: the program names 'later.png'"));
  folder.write("later.png", "no picture");
  EXPECT_THAT(failure("main.limn", {}, 1), testing::ContainsRegex("bad-image.*later.png"));
}

TEST_F(Export, OnlyWarnsOfAnErrorThatTheNullBackendMayHaveCaused) {
  write_ramp();
  save(R"(let shown = image("ramp.png"); fn frame() { assert(env.frame < 2); })");
  EXPECT_THAT(succeed("main.limn"), testing::ContainsRegex("main.limn:1:[0-9]+: warning"));
  EXPECT_THAT(shipped(), Contains(Key("ramp.png")));
}

TEST_F(Export, ConvertsAnImageThatBrowsersCannotDecode) {
  folder.write("sky.hdr", radiance);
  save(R"(let sky = image("sky.hdr"); fn frame() {})");
  succeed("main.limn");
  std::string file = shipped()["sky.hdr"];
  constexpr std::string_view header{"LIMNTEX1\2\0\0\0\1\0\0\0\3\0\0\0", 20};
  ASSERT_TRUE(file.starts_with(header));
  gzFile stream = gzopen(folder.write("pixels.gz", file.substr(header.size())).c_str(), "rb");
  std::vector<float> pixels(9);
  pixels.resize(gzread(stream, pixels.data(), pixels.size() * sizeof(float)) / sizeof(float));
  EXPECT_EQ(gzdirect(stream), 0);
  gzclose(stream);
  EXPECT_THAT(pixels, ElementsAre(1, 1, 1, 1, 4, 4, 4, 1));
}

TEST_F(Export, KeepsThisMachinesPathsOutOfAModelsSite) {
  nlohmann::json model = square_model(folder);
  write_ramp();
  model["images"] = {{{"uri", "ramp.png"}}, {{"uri", "unused.png"}}};
  model["textures"] = {{{"source", 0}}};
  model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {{"index", 0}};
  folder.write("unused.png", read("ramp.png"));
  const std::string sky = folder.write("of-alice/sky.hdr", radiance);
  succeed(folder.write("square.gltf", model.dump()), {"--env", sky, "--fov", "20"});
  Texts files = shipped();
  EXPECT_THAT(files, ElementsAre(Key("<1>/sky.hdr"), Key("<viewer>.limn"), Key("ramp.png"), Key("square.gltf")));
  EXPECT_THAT(files["square.gltf"], StartsWith("glTF"));
  EXPECT_THAT(files["<viewer>.limn"], HasSubstr("fov: radians(2.0"));
  expect_no_trace_of(folder.folder());
  expect_no_trace_of("alice");
  EXPECT_THAT(failure("square.gltf", {"--animation", "walk"}, 2), StartsWith("error[unknown-animation]"));
}

TEST_F(Export, KeepsThisMachinesPathsOutOfAToysSite) {
  write_ramp();
  const std::string ramp = folder.write("of-alice/ramp.png", read("ramp.png"));
  folder.write("of-alice/toy/common.glsl", "vec4 show(vec2 at) { return texture(iChannel0, at); }");
  const std::string toy = folder.write("of-alice/toy/toy.glsl",
                                       "#include \"common.glsl\"\nvoid mainImage(out vec4 c, vec2 p) { c = show(p); }");
  succeed(toy, {"--channel", "0=" + ramp});
  Texts files = shipped();
  EXPECT_THAT(files, ElementsAre(Key("<1>/ramp.png"), Key("toy.glsl")));
  EXPECT_THAT(files["toy.glsl"], StartsWith("Limn translation"));
  expect_no_trace_of("alice");
  EXPECT_THAT(failure(toy, {"--channel", "0=gone.png"}, 1), HasSubstr("no file 'gone.png'"));
}

TEST_F(Export, TranslatesWhatIsImportedAndNotWhatIsIncluded) {
  folder.write("half.glsl", "const float share = 0.5;");
  folder.write("lib.glsl", "#include \"half.glsl\"\nfloat halve(float x) { return x * share; }");
  save("import package::lib::halve; fn frame() { shade (p) { return vec3f(halve(1)); } }");
  EXPECT_EQ(start({"build", "main.limn", "-o", "main.limnpack"}).status(), 0);
  for (const char* file : {"main.limn", "main.limnpack"}) {
    succeed(file);
    Texts files = shipped();
    EXPECT_THAT(files, ElementsAre(Key("lib.glsl"), Key("main.limn")));
    EXPECT_THAT(files["lib.glsl"], HasSubstr("fn halve("));
  }
}

TEST_F(Export, ReplacesItsOwnFilesAndNoneOfTheUsers) {
  write_ramp();
  save(R"(@toggle var on = true; let shown = image("ramp.png"); fn frame() {})");
  succeed("main.limn", {"--core", "wasm"});
  folder.write("site/mine.txt", "mine");
  folder.write("site/files/mine.png", "mine");
  folder.write("site/limn/widgets.js", "edited");
  save(plain);
  succeed("main.limn");
  Texts second = tree("site");
  for (const char* kept : {"mine.txt", "files/mine.png", "limn/widgets.js"}) EXPECT_EQ(second.erase(kept), 1) << kept;
  fs::remove_all(folder.path("site"));
  succeed("main.limn");
  EXPECT_EQ(second, tree("site"));

  folder.write("site/index.html", "edited");
  save(with_scene);
  EXPECT_THAT(failure("main.limn", {}, 2), HasSubstr("'site/index.html' is not as an export left it"));
}

TEST_F(Export, RemovesNothingOutsideItsFolderWhateverItsListSays) {
  save(plain);
  succeed("main.limn");
  std::string list = read("site/limn/exported.txt");
  list.replace(list.find("files/main.limn"), std::strlen("files"), "..");
  folder.write("site/limn/exported.txt", list);
  succeed("main.limn", {"--core", "js"});
  EXPECT_EQ(read("main.limn"), plain);
}

TEST_F(Export, LeavesNothingWhenItCannotWrite) {
  save(plain);
  folder.write("site/limn", "in the way");
  EXPECT_THAT(failure("main.limn", {}, 3), HasSubstr("cannot-write"));
}

TEST_F(Export, WorksOnceInstalledWithNothingOnThePath) {
  const test::Scratch prefix;
  const std::string built = fs::path(LIMN_PROGRAM).parent_path();
  ASSERT_EQ(Process({LIMN_CMAKE, "--install", built, "--prefix", prefix.folder()}, folder.folder()).status(), 0);
  save(plain);
  Process process({prefix.path("bin/limn"), "export", "main.limn", "-o", "site"}, folder.folder(),
                  {"PATH=" + prefix.path("nothing")});
  EXPECT_EQ(process.status(), 0) << process.err();
  EXPECT_EQ(read("site/limn/session.js"), test::must(FileResolver(built).read("web/session.js")));
  for (const char* module : {"bin/limn-av.so", "bin/limn-http.so"}) EXPECT_TRUE(fs::exists(prefix.path(module)));
}

/// What a model's buffers come to.
std::string contents_of(const scene::Prefab& prefab) {
  std::string bytes;
  const auto add = [&](const auto& items) {
    bytes.append(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
  };
  for (const scene::PrefabMesh& mesh : prefab.meshes) {
    for (const scene::Primitive& primitive : mesh.primitives) {
      add(primitive.geometry.vertices);
      add(primitive.geometry.indices);
      add(primitive.influences);
    }
  }
  return bytes + std::to_string(prefab.animations.size());
}

TEST(RepackModel, KeepsEveryModelOfTheCorpusAsItWasWithoutItsCompression) {
  const std::string corpus = test::corpus_path("gltf");
  if (corpus.empty()) GTEST_SKIP() << "LIMN_CORPUS is not set";
  Jobs jobs;
  FileResolver disk("");
  int compressed = 0;
  for (const auto& entry : fs::recursive_directory_iterator(corpus)) {
    const std::string path = entry.path();
    if (!path.ends_with(".gltf") && !path.ends_with(".glb")) continue;
    SCOPED_TRACE(path);
    const std::regex compression("KHR_draco|EXT_meshopt");
    compressed += std::regex_search(test::must(disk.read(path)).substr(0, 1 << 16), compression) ? 1 : 0;
    for (const auto contents : {assets::ModelContents::everything, assets::ModelContents::geometry}) {
      const RepackedModel model = test::must(repack_model(disk, path, contents, jobs));
      EXPECT_EQ(model.glb.find("KHR_draco"), std::string::npos);
      EXPECT_EQ(model.glb.find("EXT_meshopt"), std::string::npos);
      MemoryResolver site;
      site.set(path, model.glb);
      for (const std::string& image : model.images) site.set(image, test::must(disk.read(image)));
      EXPECT_TRUE(contents_of(*test::must(assets::load_prefab(site, path, jobs, contents)).prefab) ==
                  contents_of(*test::must(assets::load_prefab(disk, path, jobs, contents)).prefab));
    }
  }
  EXPECT_GE(compressed, 2);
}

}  // namespace
}  // namespace limn::app
