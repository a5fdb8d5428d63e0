#pragma once

#include <mutex>
#include <set>

#include "limn/resolver.hpp"

namespace limn::app {

/// Serves a folder's files and remembers which, so that no output is written over one.
class InputFiles final : public Resolver {
 public:
  /// `viewer` is served as `viewer_entry`.
  InputFiles(std::string folder, std::string viewer) : files_(std::move(folder)), viewer_(std::move(viewer)) {}

  Result<std::string> read(std::string_view path) override;
  std::string display_name(std::string_view path) const override;

  /// Fails if this path on disk leads to a file that has been read.
  Result<> check_output(const std::string& path) const;

 private:
  FileResolver files_;
  std::string viewer_;
  mutable std::mutex mutex_;
  std::set<std::string> read_;  ///< Canonical paths.
};

}  // namespace limn::app
