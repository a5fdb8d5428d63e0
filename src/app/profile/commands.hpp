#pragma once

#include "app/commands.hpp"

namespace limn::app {

struct ProfileOptions {
  SessionOptions session{.time_limit = 60};
  uint32_t frames = 100;
  uint32_t warm_up = 16;
  std::optional<std::string> trace;
  bool json = false;
};

struct ExplainOptions {
  SessionOptions session{.time_limit = 60};
  uint32_t frames = 1;
  bool dot = false;
};

Result<Status> profile(const ProfileOptions& options);
Result<Status> explain(const ExplainOptions& options);

}  // namespace limn::app
