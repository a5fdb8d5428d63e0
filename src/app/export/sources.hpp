#pragma once

#include "app/export/files.hpp"
#include "assets/pack.hpp"
#include "compiler/toys/options.hpp"
#include "limn/resolver.hpp"

namespace limn::app {

/// Serves a pack's sources by their bare paths, so that nothing made from them names a folder of this machine.
class BareSources final : public Resolver {
 public:
  explicit BareSources(const assets::Pack& pack) : pack_(pack) {}
  Result<std::string> read(std::string_view path) override;

 private:
  const assets::Pack& pack_;
};

/// The sources as the WASM core reads them: those in other languages are translated, errors and all.
Files ship_sources(const assets::Pack& pack, const toys::Options& toy);

}  // namespace limn::app
