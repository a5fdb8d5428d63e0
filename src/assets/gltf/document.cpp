#include "assets/gltf/document.hpp"

#include <algorithm>
#include <cstring>

#include "assets/gltf.hpp"
#include "assets/gltf/meshopt.hpp"
#include "assets/uri.hpp"

namespace limn::assets::gltf {
namespace {

constexpr auto supported_extensions = std::to_array<std::string_view>(
    {"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_draco_mesh_compression",
     "KHR_lights_punctual", "KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_emissive_strength",
     "KHR_materials_ior", "KHR_materials_iridescence", "KHR_materials_sheen", "KHR_materials_specular",
     "KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_variants", "KHR_materials_volume",
     "KHR_mesh_quantization", "KHR_texture_transform"});

std::string_view take_bytes(std::string_view& glb, size_t count) {
  if (count > glb.size()) Field().refuse("the GLB file ends {} bytes too soon", count - glb.size());
  const std::string_view taken = glb.substr(0, count);
  glb.remove_prefix(count);
  return taken;
}

uint32_t take_word(std::string_view& glb) {
  uint32_t word = 0;
  std::memcpy(&word, take_bytes(glb, sizeof word).data(), sizeof word);
  return word;
}

}  // namespace

Document::Document(Resolver& resolver, std::string_view path, std::string bytes)
    : resolver_(resolver), path_(path), bytes_(std::move(bytes)) {
  json_ = parse_json(bytes_.starts_with("glTF") ? split_glb() : bytes_);
  root_ = Field(json_.get());
  check_support();
}

/// Finds the binary chunk and returns the JSON.
std::string_view Document::split_glb() {
  std::string_view rest = bytes_;
  take_word(rest);
  if (const uint32_t version = take_word(rest); version != 2) {
    Field().refuse(fail("unsupported-model", "it is GLB version {}, and only version 2 is supported", version));
  }
  const uint32_t length = std::max(take_word(rest), 12U);
  rest = take_bytes(rest, length - 12);

  const auto take_chunk = [&](std::string_view type) {
    const uint32_t size = take_word(rest);
    return take_bytes(rest, type.size()) == type ? take_bytes(rest, size) : std::string_view();
  };
  const std::string_view json = take_chunk("JSON");
  if (json.empty()) Field().refuse("the first chunk of a GLB file must be its JSON");
  if (!rest.empty()) binary_chunk_ = take_chunk({"BIN\0", 4});
  return json;
}

void Document::check_support() const {
  const Field version = root_["asset"]["version"];
  if (!version.text().starts_with("2.")) {
    version.refuse(fail("unsupported-model", "it is glTF {}, and only glTF 2 is supported", version.text()));
  }
  for (const Field& required : root_["extensionsRequired"].items()) {
    if (std::ranges::count(supported_extensions, required.text()) > 0) continue;
    required.refuse(fail("unsupported-extension", "the extension {} is not supported; export the model without it",
                         required.text()));
  }
}

std::string Document::read(const Field& uri) {
  if (uri.text().starts_with("data:")) {
    std::optional<std::string> bytes = decode_data_uri(uri.text());
    if (!bytes) uri.refuse("the data URI is malformed");
    return std::move(*bytes);
  }
  const std::optional<std::string> path = resolve_uri(path_, uri.text());
  if (!path) uri.refuse("'{}' must be a data URI or a path relative to the model", uri.text());
  return uri.take(resolver_.read(*path));
}

std::string_view Document::cached(const Field& source, FunctionRef<std::string()> make) {
  std::unique_lock finding(mutex_);
  Cached& entry = cache_[source];
  finding.unlock();
  const std::scoped_lock making(entry.mutex);
  if (!entry.bytes) entry.bytes = make();
  return *entry.bytes;
}

std::string_view Document::contents(const Field& uri) {
  return cached(uri, [&] {
    std::string bytes = read(uri);
    spend(uri, bytes.size());
    return bytes;
  });
}

std::string_view Document::buffer_contents(const Field& index) {
  const Field buffer = follow("buffers", index);
  const bool in_glb = !buffer["uri"] && !binary_chunk_.empty() && index.whole() == 0;
  const std::string_view bytes = in_glb ? binary_chunk_ : contents(buffer["uri"]);
  const uint64_t length = buffer["byteLength"].whole();
  if (length > bytes.size()) buffer.refuse("its byteLength is {}, but it has only {} bytes", length, bytes.size());
  return bytes.substr(0, length);
}

std::string_view Document::buffer_range(const Field& owner) {
  const std::string_view buffer = buffer_contents(owner["buffer"]);
  const uint64_t offset = owner["byteOffset"].whole(0);
  const uint64_t length = owner["byteLength"].whole();
  if (offset + length > buffer.size()) {
    owner.refuse("it ends at byte {} of a buffer that has {}", offset + length, buffer.size());
  }
  return buffer.substr(offset, length);
}

std::string_view Document::view_contents(const Field& view) {
  const Field compression = view.extension("EXT_meshopt_compression");
  return compression ? cached(compression, [&] { return decode_meshopt(*this, compression); }) : buffer_range(view);
}

uint64_t Document::unspent() const { return max_model_bytes - spent_; }

void Document::spend(const Field& part, uint64_t bytes) {
  if (spent_.fetch_add(bytes) + bytes <= max_model_bytes) return;
  part.refuse(fail("model-too-large", "it takes the model past the limit of {} GiB", max_model_bytes >> 30U));
}

}  // namespace limn::assets::gltf
