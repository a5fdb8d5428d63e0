#include "app/export/bundles.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "limn/resolver.hpp"

namespace limn::app {

namespace fs = std::filesystem;

Result<Bundles> Bundles::find() {
  std::error_code missing;
  const fs::path home = fs::read_symlink("/proc/self/exe", missing).parent_path();
  const fs::path built = home / "web";
  const fs::path installed = home.parent_path() / "share/limn/web";
  for (const fs::path& folder : {built, installed}) {
    if (fs::exists(folder / "session.js", missing)) return Bundles(folder);
  }
  return fail_system("no-web-files", "the browser's files are in neither '{}' nor '{}'; scripts/build makes them",
                     built.string(), installed.string());
}

Result<Bytes> Bundles::read(std::string_view name) const {
  Result<std::string> bytes = FileResolver(folder_).read(name);
  if (!bytes) return fail_system("no-web-files", "the browser's files are incomplete: {}", bytes.error().message);
  return share(std::move(*bytes));
}

Result<> Bundles::require_wasm_core(std::string_view why) const {
  if (std::error_code missing; fs::exists(fs::path(folder_) / "webgpu.wasm", missing)) return {};
  return fail_system("no-wasm-core", "{}, and this build of Limn has no WASM core; build it with Emscripten at hand",
                     why);
}

}  // namespace limn::app
