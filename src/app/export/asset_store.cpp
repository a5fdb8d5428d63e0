#include "app/export/asset_store.hpp"

#include "app/export/file_kinds.hpp"
#include "app/export/images.hpp"
#include "app/export/models.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

/// As in `"{name}_normal.png"`.
bool may_be_an_ending(std::string_view constant) { return constant.find_first_of("_-/ ") == 0; }

Diagnostic named_but_missing(std::string_view name) {
  Diagnostic warning = fail("missing-file", "the program names '{}', and there is no such file to ship", name).value();
  warning.severity = Severity::warning;
  return warning;
}

}  // namespace

ShippedAssets AssetStore::collect(const ShaderFile& file, const sketch::PathSet& asked_for) {
  const Usage usage = Usage::of(file);
  if (std::exchange(whole_models_, usage.whole_models) != whole_models_) assets_.clear();

  sketch::PathSet named = subject_.listed_assets;
  for (const StringConstant& constant : file.program->bytecode.strings) {
    if (usage.files && is_asset(constant.text)) named.insert(constant.text);
  }
  sketch::PathSet wanted = asked_for;
  for (const std::string& source : file.sources) wanted.erase(source);
  wanted.insert(named.begin(), named.end());

  ShippedAssets shipped;
  // A model takes in its buffers, which the run asked for as well.
  for (const std::string& path : sketch::PathSet(wanted)) {
    if (!is_model(path)) continue;
    const Asset& model = prepare(path);
    for (const auto& [part, reading] : model.readings) {
      if (model.error) {
        wanted.insert(part);
      } else if (part != path && !is_asset(part)) {
        wanted.erase(part);
      }
    }
    named.insert(model.images.begin(), model.images.end());
  }
  wanted.insert(named.begin(), named.end());

  for (const std::string& path : wanted) {
    const Asset& asset = prepare(path);
    if (asset.bytes) shipped.files[path] = asset.bytes;
    if (asset.error) shipped.diagnostics.push_back(*asset.error);
    if (!asset.bytes && !asked_for.contains(path) && !may_be_an_ending(path))
      shipped.diagnostics.push_back(named_but_missing(subject_.display_name(path)));
    for (const auto& [part, reading] : asset.readings) shipped.read.insert(part);
  }
  std::erase_if(assets_, [&](const auto& each) { return !wanted.contains(each.first); });
  return shipped;
}

void AssetStore::changed(const sketch::PathSet& suspects) {
  std::erase_if(assets_, [&](const auto& each) { return out_of_date(each.second.readings, suspects, subject_); });
}

const AssetStore::Asset& AssetStore::prepare(const std::string& path) {
  const auto [entry, is_new] = assets_.try_emplace(path);
  Asset& asset = entry->second;
  if (!is_new) return asset;
  sketch::NotingResolver noting(subject_);
  if (Result<std::string> bytes = noting.read(path)) {
    Result<std::optional<std::string>> converted = convert(path, *bytes, noting, asset);
    asset.bytes = share(std::move(converted && *converted ? **converted : *bytes));
    if (!converted) asset.error = std::move(converted.error());
  }
  asset.readings = noting.take_readings();
  return asset;
}

/// Gives nothing for a file that is good as it is.
Result<std::optional<std::string>> AssetStore::convert(const std::string& path, std::string_view bytes,
                                                       Resolver& resolver, Asset& asset) {
  if (is_model(path) || bytes.starts_with(glb_signature)) {
    const auto contents = whole_models_ ? assets::ModelContents::everything : assets::ModelContents::geometry;
    LIMN_LET(RepackedModel model, repack_model(resolver, path, contents, jobs_));
    asset.images = std::move(model.images);
    return std::move(model.glb);
  }
  const std::string name = resolver.display_name(path);
  if (!is_image(path) && !assets::decoded_size(bytes, name)) return std::nullopt;
  return convert_image(bytes, name);
}

}  // namespace limn::app
