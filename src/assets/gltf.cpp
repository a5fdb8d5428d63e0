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

/// What `read` makes of the file, or why it could not.
template <class Loaded>
Result<Loaded> load(Resolver& resolver, std::string_view path, auto read) {
  LIMN_LET(std::string bytes, resolver.read(path));
  try {
    gltf::Document document(resolver, path, std::move(bytes));
    return read(document);
  } catch (gltf::Refusal& refusal) {
    return Failure(name_the_file(std::move(refusal), resolver.display_name(path)));
  } catch (const std::bad_alloc&) {
    return fail_system("out-of-memory", "there is not enough memory to load '{}'", resolver.display_name(path));
  }
}

}  // namespace

Result<scene::Prefab> load_prefab(Resolver& resolver, std::string_view path, Jobs& jobs) {
  return load<scene::Prefab>(resolver, path, [&](gltf::Document& document) {
    return gltf::read_prefab(document, gltf::Scope::everything, jobs).prefab;
  });
}

Result<LoadedModel> load_gltf(Resolver& resolver, std::string_view path, Jobs& jobs, ModelContents contents) {
  return load<LoadedModel>(resolver, path, [&](gltf::Document& document) {
    const gltf::Scope scope = contents == ModelContents::geometry ? gltf::Scope::geometry : gltf::Scope::parts;
    gltf::ReadPrefab read = gltf::read_prefab(document, scope, jobs);
    LoadedModel loaded{document.root().take(scene::flatten(std::move(read.prefab), document.unspent()))};
    if (loaded.model.parts.empty()) document.root().refuse(fail("empty-model", "its scene has no triangles"));
    scene::bake_mirrors(loaded.model);
    for (gltf::Refusal& left_out : read.left_out) {
      loaded.warnings.push_back(name_the_file(std::move(left_out), resolver.display_name(path)));
      loaded.warnings.back().severity = Severity::warning;
    }
    return loaded;
  });
}

}  // namespace limn::assets
