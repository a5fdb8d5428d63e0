#include "assets/gltf.hpp"

#include "assets/gltf/reader.hpp"

namespace limn::assets {
namespace {

Diagnostic name_the_file(gltf::Refusal refusal, std::string_view file) {
  refusal.error.message = refusal.part.empty()
                              ? fmt::format("in '{}': {}", file, refusal.error.message)
                              : fmt::format("in '{}', {}: {}", file, refusal.part, refusal.error.message);
  return std::move(refusal.error);
}

/// What `read` gives, or why it could not.
template <class Loaded>
Result<Loaded> guarded(std::string_view file, auto read) {
  try {
    return read();
  } catch (gltf::Refusal& refusal) {
    return Failure(name_the_file(std::move(refusal), file));
  } catch (const std::bad_alloc&) {
    return fail_system("out-of-memory", "there is not enough memory to load '{}'", file);
  }
}

}  // namespace

Result<LoadedPrefab> load_prefab(Resolver& resolver, std::string_view path, Jobs& jobs, ModelContents contents) {
  LIMN_LET(std::string bytes, resolver.read(path));
  const std::string name = resolver.display_name(path);
  return guarded<LoadedPrefab>(name, [&] {
    gltf::Document document(resolver, path, std::move(bytes));
    gltf::ReadPrefab read = gltf::read_prefab(document, contents, jobs);
    LoadedPrefab loaded{std::make_shared<scene::Prefab>(std::move(read.prefab)), name, {}, document.unspent()};
    for (gltf::Refusal& left_out : read.beyond_parts) {
      loaded.beyond_parts.push_back(name_the_file(std::move(left_out), name));
      loaded.beyond_parts.back().severity = Severity::warning;
    }
    return loaded;
  });
}

Result<LoadedModel> flatten(const LoadedPrefab& loaded) {
  return guarded<LoadedModel>(loaded.name, [&]() -> Result<LoadedModel> {
    Result<scene::FlatModel> model = scene::flatten(*loaded.prefab, loaded.room);
    if (model && model->parts.empty()) model = fail("empty-model", "its scene has no triangles");
    if (!model) return Failure(name_the_file({"", std::move(model.error())}, loaded.name));
    scene::bake_mirrors(*model);
    return LoadedModel{std::move(*model), loaded.beyond_parts};
  });
}

Result<LoadedModel> load_gltf(Resolver& resolver, std::string_view path, Jobs& jobs, ModelContents contents) {
  return load_prefab(resolver, path, jobs, contents).and_then(flatten);
}

}  // namespace limn::assets
