#include <atomic>
#include <chrono>
#include <thread>

#include "live/rig.hpp"
#include "support/scratch.hpp"

namespace limn::test {
namespace {

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 3000 && !condition(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

TEST(GpuLibrary, EachDefinitionCanComeAloneAndBeReplacedWhileRunning) {
  Rig rig(cover);
  rig.define("fn tint() -> vec4f { return vec4f(1, 0, 0, 1); }");
  rig.define("@fragment fn paint() -> @location(0) vec4f { return tint(); }");
  rig.define("@fragment fn other() -> @location(0) vec4f { return vec4f(1); }");
  rig.define("program flat { vertex: cover, fragment: paint }");
  const Pipeline pipeline = rig.pipeline("flat");
  EXPECT_EQ(rig.color(pipeline), red);
  rig.define("fn tint() -> vec4f { return vec4f(0, 0, 1, 1); }");
  EXPECT_EQ(rig.color(pipeline), blue);
  rig.define("program flat { vertex: cover, fragment: other }");
  EXPECT_EQ(rig.color(pipeline), white);
}

TEST(GpuLibrary, AFailedDefinitionIsReportedAtOnceAndNotStored) {
  Rig rig(flat);
  const Pipeline pipeline = rig.pipeline("flat");
  const Result<> failed = rig.library.define("fn extra() {}\nfn leaf() -> vec3f { return nowhere; }", "console");
  ASSERT_EQ(error_id(failed), "unknown-name");
  EXPECT_EQ(failed.error().place.file, "console");
  EXPECT_EQ(failed.error().place.line, 2);
  EXPECT_EQ(rig.color(pipeline), red);
  EXPECT_EQ(error_id(rig.library.define("fn user() { extra(); }")), "unknown-name");
  rig.define("fn branch() -> vec4f { return vec4f(leaf().yyx, 1); }");
  EXPECT_EQ(rig.color(pipeline), blue);
}

TEST(Library, ADefinitionIsCheckedThoughNothingUsesIt) {
  const Library library;
  EXPECT_NE(error_id(library.define("fn lonely() -> f32 { return true; }")), "ok");
  EXPECT_NE(error_id(library.define("program p { vertex: missing }")), "ok");
  EXPECT_NE(error_id(library.program("p")), "ok");
}

TEST(Library, TwoEnginesShareOneCompileAndOneLink) {
  Rig one(flat, On::null);
  Rig two(one.library, On::null);
  const LibraryCounts before = one.library.counts();
  const std::array pipelines{one.pipeline("flat"), two.pipeline("flat")};
  EXPECT_EQ(one.library.counts().compiles, before.compiles);
  EXPECT_EQ(one.library.counts().links, before.links + 1);

  one.define(green_leaf);
  for (const Rig* rig : {&one, &two}) must(rig->frame([](Pass&) {}));
  EXPECT_EQ(one.library.counts().compiles, before.compiles + 1);
  EXPECT_EQ(one.library.counts().links, before.links + 2);
  EXPECT_EQ(one.engine.pipelines_built(), 2);
  EXPECT_EQ(two.engine.pipelines_built(), 2);
}

TEST(Library, AProgramSaysWhichStagesAndFeaturesItHas) {
  const Library library;
  must(library.define(flat + R"(
    @uniform(frame) var zoom: f64;
    @fragment fn deep() -> @location(0) vec4f { return vec4f(f32(zoom * zoom)); })"));
  const ProgramInfo plain = must(library.program("flat"));
  EXPECT_EQ(plain.features(), ShaderFeatures());
  EXPECT_TRUE(plain.has(ShaderStage::vertex) && plain.has(ShaderStage::fragment));
  EXPECT_FALSE(plain.has(ShaderStage::geometry));
  EXPECT_TRUE(must(library.program({"cover", "deep"})).features().has(ShaderFeature::f64));
}

TEST(GpuLibrary, FlagsAndOverridesReachTheShaders) {
  const std::string source = cover + R"(
    override level: f32;
    @if(cold) fn hue() -> vec3f { return vec3f(0, 0, 1); }
    @if(!cold) fn hue() -> vec3f { return vec3f(1, 0, 0); }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(hue() * level, 1); })";
  Rig rig(Library({.flags = {"cold"}, .overrides = {{"level", 1}}}));
  rig.define(source);
  EXPECT_EQ(rig.color(rig.pipeline({"cover", "paint"})), blue);
  EXPECT_EQ(error_id(Rig(source, On::null).engine.pipeline({"cover", "paint"})), "unset-override");
}

TEST(GpuLibrary, ASaveOfAnImportShowsAndABrokenOneChangesNothing) {
  const Scratch folder;
  folder.write("lib/hue.limn", "fn hue() -> vec4f { return vec4f(1, 0, 0, 1); }");
  const std::string path = folder.write("main.limn", "import package::lib::hue::hue;" + cover + R"(
    @fragment fn paint() -> @location(0) vec4f { return hue(); })");
  std::atomic<int> reports = 0;
  Rig rig(must(Library::watch(path, {.on_diagnostic = [&](const Diagnostic&) { ++reports; }})));
  const Pipeline pipeline = rig.pipeline({"cover", "paint"});
  EXPECT_EQ(rig.color(pipeline), red);

  folder.write("lib/hue.limn", "fn hue() -> vec4f { return oops; }");
  ASSERT_TRUE(eventually([&] {
    const std::vector<Diagnostic> errors = rig.library.errors();
    return !errors.empty() && errors[0].place.file == folder.path("lib/hue.limn");
  }));
  EXPECT_GT(reports, 0);
  EXPECT_EQ(rig.color(pipeline), red);

  folder.write("lib/hue.limn", "fn hue() -> vec4f { return vec4f(0, 1, 0, 1); }");
  EXPECT_TRUE(eventually([&] { return rig.color(pipeline) == green; }));
  rig.library.wait();
  EXPECT_TRUE(rig.library.errors().empty());
}

TEST(Library, AFileThatIsMissingOrBrokenCannotBeOpened) {
  const Scratch folder;
  EXPECT_EQ(error_id(Library::watch(folder.path("none.limn"))), "missing-file");
  EXPECT_EQ(error_id(Library::watch(folder.write("bad.limn", "fn f() { g(); }"))), "unknown-name");
}

class GpuFiles : public testing::Test {
 protected:
  static std::shared_ptr<MemoryResolver> files_with(const std::string& text) {
    auto made = std::make_shared<MemoryResolver>();
    made->set("main.limn", text);
    return made;
  }
  void save(const std::string& text) {
    files->set("main.limn", text);
    rig.library.reload();
    rig.library.wait();
  }

  std::shared_ptr<MemoryResolver> files = files_with(flat);
  Rig rig{must(Library::open(files, "main.limn", {.on_diagnostic = nullptr}))};
  Pipeline pipeline = rig.pipeline("flat");
};

TEST_F(GpuFiles, TheSameTextAndAnEmptiedFileCompileNothing) {
  const uint64_t compiles = rig.library.counts().compiles;
  save(flat);
  save("");
  EXPECT_EQ(rig.color(pipeline), red);
  EXPECT_EQ(rig.library.counts().compiles, compiles);
  EXPECT_TRUE(rig.warnings.empty());
}

TEST_F(GpuFiles, ADefinitionIsTakenWhileTheFileIsBrokenAndOutlastsSaves) {
  save(flat + "fn user() { helper(); }");
  ASSERT_FALSE(rig.library.errors().empty());
  rig.define(green_leaf);
  EXPECT_EQ(rig.color(pipeline), green);
  rig.define("fn helper() {}");
  rig.library.wait();
  EXPECT_TRUE(rig.library.errors().empty());
  save(flat);
  EXPECT_EQ(rig.color(pipeline), green);
}

TEST_F(GpuFiles, AProgramThatIsDeletedGoesOnDrawing) {
  save(cover);
  EXPECT_EQ(rig.color(pipeline), red);
  EXPECT_TRUE(pipeline.error());
  save(flat);
  EXPECT_EQ(rig.color(pipeline), red);
  EXPECT_FALSE(pipeline.error());
  EXPECT_EQ(rig.engine.pipelines_built(), 1);
}

TEST(GpuLibrary, AnOverrideMayBeDeclaredLater) {
  std::vector<std::string> reports;
  const auto report = [&](const Diagnostic& each) { reports.emplace_back(each.id); };
  Rig rig(Library({.overrides = {{"level", 1}}, .on_diagnostic = report}));
  rig.define(flat);
  rig.define(green_leaf);
  rig.define("override level: f32; fn leaf() -> vec3f { return vec3f(0, 0, level); }");
  EXPECT_EQ(rig.color(rig.pipeline("flat")), blue);
  EXPECT_THAT(reports, ElementsAre("unknown-override"));
}

}  // namespace
}  // namespace limn::test
