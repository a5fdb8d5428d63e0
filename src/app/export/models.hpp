#pragma once

#include "assets/gltf.hpp"
#include "sketch/readings.hpp"

namespace limn::app {

inline constexpr std::string_view glb_signature = "glTF";

struct RepackedModel {
  std::string glb;
  sketch::PathSet images;  ///< The files that it still refers to, and needs.
};

/// Loads a model, and writes it again as the WASM core can read it: as a GLB that holds all of its buffers, with
/// neither Draco nor meshopt, and with its own images as a page can decode them.
Result<RepackedModel> repack_model(Resolver& resolver, const std::string& path, assets::ModelContents contents,
                                   Jobs& jobs);

}  // namespace limn::app
