#pragma once

#include "app/export/asset_store.hpp"
#include "app/export/page.hpp"
#include "app/export/rehearsal.hpp"

namespace limn::app {

/// The site that `limn serve` shows, kept up with the program's files, whatever state those are in.
class LiveSite {
 public:
  struct Edition {
    Files files;
    std::string event;  ///< As `State` in `web/src/serve/client.ts`.
    std::vector<Diagnostic> diagnostics;
    sketch::PathSet paths;  ///< All that it was made from, found or not.
  };

  /// The subject and the bundles outlive it.
  LiveSite(Subject& subject, const Bundles& bundles, double time_limit);

  /// Fails only for a fault of the system, or, the first time, for a setting that does not suit the program.
  Result<Edition> update(const sketch::PathSet& suspects);

 private:
  Result<> take_in(const ShaderFile& file, std::vector<Diagnostic>& diagnostics);
  Files sources_of(const ShaderFile& file);

  Subject& subject_;
  const Bundles& bundles_;
  double time_limit_;
  Jobs jobs_;
  Compiler compiler_;
  AssetStore store_{subject_, jobs_};
  std::unique_ptr<Rehearsal> rehearsal_;
  Page page_;
  ShippedAssets assets_;  ///< Of the last program that compiled, which is the one that a page goes on running.
  bool updated_ = false;
  bool settled_ = false;  ///< The settings have become values.
};

}  // namespace limn::app
