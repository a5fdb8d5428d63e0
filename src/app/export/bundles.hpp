#pragma once

#include <string>
#include <string_view>

#include "app/export/files.hpp"
#include "limn/result.hpp"

namespace limn::app {

/// The browser's side of Limn, as it was built: the folder `web` beside the program, or `../share/limn/web`.
class Bundles {
 public:
  /// Fails with `no-web-files`.
  static Result<Bundles> find();

  Result<Bytes> read(std::string_view name) const;
  /// Fails with `no-wasm-core` if the build had no Emscripten. `why` is a clause that says what needs that core.
  Result<> require_wasm_core(std::string_view why) const;

 private:
  explicit Bundles(std::string folder) : folder_(std::move(folder)) {}

  std::string folder_;
};

}  // namespace limn::app
