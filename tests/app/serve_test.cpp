#include <gmock/gmock.h>
#include <httplib.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "app/sites.hpp"

namespace limn::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using Texts = std::map<std::string, std::string>;

constexpr std::string_view plain = "fn frame() { shade (p) { return vec3f(p.uv, 0); } }";

class Serve : public SiteProgram {
 protected:
  void open(const std::string& file, Strings options = {}) {
    options.insert(options.begin(), {home.path("limn"), "serve", file, "--port", "0"});
    server.emplace(options, folder.folder());
    constexpr std::string_view address = "http://127.0.0.1:";
    ASSERT_TRUE(says(address)) << server->err();
    port = std::stoi(server->err().substr(server->err().find(address) + address.size()));
  }

  bool says(std::string_view text) const {
    return eventually([&] { return server->err().find(text) != std::string::npos; });
  }

  httplib::Client client() const { return httplib::Client("127.0.0.1", port); }
  int status(const std::string& path, const httplib::Headers& headers = {}) const {
    const httplib::Result result = client().Get(path, headers);
    return result ? result->status : 0;
  }

  /// What a page that connects is told.
  nlohmann::json state() const {
    std::string event;
    client().Get("/events",
                 [&](const char* bytes, size_t size) { return !event.append(bytes, size).ends_with("\n\n"); });
    return nlohmann::json::parse(event.substr(event.find('{')));
  }

  /// The program's own files, by its paths.
  Texts served() const {
    Texts files;
    const nlohmann::json listed = state()["files"];
    for (const nlohmann::json& each : listed) files[each[0]] = client().Get("/" + each[1].get<std::string>())->body;
    files.erase("<font.ttf>");
    return files;
  }

  bool comes_to_serve(const Texts& files) const {
    return eventually([&] { return served() == files; });
  }

  std::optional<Process> server;
  int port = 0;
};

TEST_F(Serve, ServesThePageAndTheProgramAndNoOtherFile) {
  save(plain);
  folder.write("private.txt", "private");
  open("main.limn");
  const httplib::Result page = client().Get("/");
  EXPECT_THAT(page->body, HasSubstr("./limn/serve.js"));
  EXPECT_EQ(page->get_header_value("Content-Type"), "text/html; charset=utf-8");
  EXPECT_EQ(client().Get("/limn/webgpu.wasm")->get_header_value("Content-Type"), "application/wasm");
  EXPECT_EQ(served(), (Texts{{"main.limn", std::string(plain)}}));
  for (const char* path : {"/private.txt", "/files/private.txt", "/files/../private.txt", "/limn/../../private.txt",
                           "/limn/%2e%2e/limn", "/limn/", "/limn/js-core.js"})
    EXPECT_EQ(status(path), 404) << path;
  EXPECT_EQ(status(folder.path("private.txt")), 404);
  EXPECT_EQ(client().Post("/sketch.js")->status, 405);
  EXPECT_EQ(server->stop(SIGINT), 0);
}

TEST_F(Serve, AnswersOnlyToThisComputersNames) {
  save(plain);
  open("main.limn");
  EXPECT_EQ(status("/", {{"Host", "localhost:" + std::to_string(port)}}), 200);
  for (const char* host : {"other.example", "127.0.0.1.example:80", "localhost.example"}) {
    EXPECT_EQ(status("/", {{"Host", host}}), 403) << host;
    EXPECT_EQ(status("/events", {{"Host", host}}), 403) << host;
  }
}

TEST_F(Serve, FollowsSavesNewModulesAndNewAssets) {
  save(plain);
  open("main.limn");
  const nlohmann::json page = state()["page"];
  const std::string main = "import package::lib::shown; fn frame() { shade (p) { return shown.sample(p.uv); } }";
  save(main);
  EXPECT_TRUE(says("no file 'lib.limn'"));
  const std::string lib = R"(var name = "ramp"; let shown = image("{name}.png");)";
  folder.write("lib.limn", lib);
  EXPECT_TRUE(says("no file 'ramp.png'"));
  write_ramp();
  EXPECT_TRUE(comes_to_serve({{"lib.limn", lib}, {"main.limn", main}, {"ramp.png", read("ramp.png")}}));
  EXPECT_TRUE(says("No errors."));

  folder.write("ramp.png", "damaged");
  EXPECT_TRUE(comes_to_serve({{"lib.limn", lib}, {"main.limn", main}, {"ramp.png", "damaged"}}));
  save(plain);
  EXPECT_TRUE(comes_to_serve({{"main.limn", std::string(plain)}}));
  EXPECT_EQ(state()["page"], page);
}

TEST_F(Serve, ServesABrokenToyAsItsErrors) {
  folder.write("toy.glsl", "void mainImage(out vec4 color, vec2 at) {\n  color = nowhere;\n}");
  open("toy.glsl");
  EXPECT_TRUE(says("toy.glsl:2:"));
  EXPECT_THAT(served(), ElementsAre(Key("toy.glsl")));
  EXPECT_THAT(served()["toy.glsl"], HasSubstr("color = nowhere;"));
  folder.write("toy.glsl", "void mainImage(out vec4 color, vec2 at) { color = vec4(1); }");
  EXPECT_TRUE(eventually([&] { return served()["toy.glsl"].find("fn frame()") != std::string::npos; }));
}

TEST_F(Serve, RenewsThePageOnceSettingsCanTakeEffect) {
  save("@slider(0, 9) var speed = ;");
  open("main.limn", {"--set", "speed=2"});
  const nlohmann::json page = state()["page"];
  save("@slider(0, 9) var speed = 1.0; fn frame() {}");
  EXPECT_TRUE(eventually([&] { return state()["page"] != page; }));
  EXPECT_THAT(client().Get("/sketch.js")->body, HasSubstr("\"speed\": 2,"));
}

TEST_F(Serve, SaysWhyItCannotStart) {
  const auto failure = [&](const Strings& options, int expected) {
    Strings arguments{"serve", "main.limn"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    Process process = start(arguments);
    EXPECT_EQ(process.status(), expected);
    return process.err();
  };
  EXPECT_THAT(failure({"--port", "0"}, 1), HasSubstr("missing-file"));
  save(plain);
  EXPECT_THAT(failure({"--port", "65536"}, 2), HasSubstr("bad-call"));
  EXPECT_THAT(failure({"--port", "0", "--set", "speed=2"}, 2), HasSubstr("unknown-setting"));
  open("main.limn");
  EXPECT_THAT(failure({"--port", std::to_string(port)}, 3), HasSubstr("already in use; choose another with --port"));
  remove_wasm_core();
  EXPECT_THAT(failure({"--port", "0"}, 3), HasSubstr("no-wasm-core"));
}

}  // namespace
}  // namespace limn::app
