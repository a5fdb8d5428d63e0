#pragma once

#include <cstdint>

#include "app/export/files.hpp"
#include "limn/result.hpp"

namespace limn::app {

/// Answers on 127.0.0.1, from threads of its own, until it is destroyed. It is in the module `limn-http.so`, so that
/// other commands do not wait for the library and its OpenSSL to load.
class Server {
 public:
  /// Zero takes any port that is free. From then on the process ignores SIGPIPE.
  using Start = Result<std::unique_ptr<Server>>(uint16_t port);

  virtual ~Server() = default;

  virtual uint16_t port() const = 0;
  /// From now on it serves these files and no others, and sends this line to all who follow `/events`.
  virtual void publish(Files files, std::string event) = 0;
};

}  // namespace limn::app
