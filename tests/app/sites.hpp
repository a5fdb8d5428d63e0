#pragma once

#include <filesystem>

#include "app/process.hpp"

namespace limn::app {

/// Runs a copy of `limn` whose WASM core is a few bytes of text, so that it needs no Emscripten.
class SiteProgram : public Program {
 protected:
  SiteProgram() {
    namespace fs = std::filesystem;
    const fs::path built = fs::path(LIMN_PROGRAM).parent_path();
    fs::copy_file(LIMN_PROGRAM, home.path("limn"));
    fs::create_symlink(built / "limn-http.so", home.path("limn-http.so"));
    fs::copy(built / "web", home.path("web"));
    for (const std::string name : {"wasm-core.js", "webgpu.js", "webgpu.wasm", "webgl2.js", "webgl2.wasm", "font.ttf"})
      home.write("web/" + name, "as " + name);
  }

  Process start(Strings arguments) const {
    arguments.insert(arguments.begin(), home.path("limn"));
    return {arguments, folder.folder()};
  }

  void remove_wasm_core() const { std::filesystem::remove(home.path("web/webgpu.wasm")); }

  test::Scratch home;
};

}  // namespace limn::app
