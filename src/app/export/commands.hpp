#pragma once

#include "app/commands.hpp"

namespace limn::app {

enum class Core : uint8_t { js, wasm };

/// What `export` and `serve` share.
struct SiteOptions {
  SessionOptions session;
  std::vector<std::string> assets;  ///< Files or folders, from the working folder.
};

struct ExportOptions {
  SiteOptions site{{.time_limit = 60}};
  std::string output;
  std::optional<Core> core;
};

struct ServeOptions {
  SiteOptions site{{.time_limit = 3}};
  uint16_t port = 5466;  ///< Zero takes any that is free.
};

Result<Status> export_site(const ExportOptions& options);
Result<Status> serve(const ServeOptions& options);

}  // namespace limn::app
