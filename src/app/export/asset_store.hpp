#pragma once

#include "app/export/files.hpp"
#include "app/export/subject.hpp"
#include "app/export/usage.hpp"
#include "base/jobs.hpp"

namespace limn::app {

struct ShippedAssets {
  Files files;  ///< One that has an error is here as it is on disk.
  std::vector<Diagnostic> diagnostics;
  sketch::PathSet read;  ///< All that they were made from, found or not.
};

/// Makes a program's assets ready for a page, and keeps them until their files change.
class AssetStore {
 public:
  AssetStore(Subject& subject, Jobs& jobs) : subject_(subject), jobs_(jobs) {}

  /// Takes the files that a run asked for, those that the program's string constants name, and those that the user
  /// listed. A file that is not there is left out: only the run can say that this is an error.
  ShippedAssets collect(const ShaderFile& file, const sketch::PathSet& asked_for);
  void changed(const sketch::PathSet& suspects);

 private:
  struct Asset {
    Bytes bytes;  ///< Null if there is no such file.
    std::optional<Diagnostic> error;
    sketch::Readings readings;
    sketch::PathSet images;  ///< Of a model.
  };

  const Asset& prepare(const std::string& path);
  Result<std::optional<std::string>> convert(const std::string& path, std::string_view bytes, Resolver& resolver,
                                             Asset& asset);

  Subject& subject_;
  Jobs& jobs_;
  bool whole_models_ = false;
  std::map<std::string, Asset> assets_;
};

}  // namespace limn::app
