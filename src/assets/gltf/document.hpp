#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "assets/gltf/field.hpp"
#include "base/function_ref.hpp"
#include "limn/resolver.hpp"

namespace limn::assets::gltf {

/// A glTF file and the files that it refers to, which are read when first needed. Several threads may use it at once.
/// The bytes that it gives last as long as it does.
class Document {
 public:
  /// Refuses a version or a required extension that the reader lacks.
  Document(Resolver& resolver, std::string_view path, std::string bytes);

  const Field& root() const { return root_; }
  /// The item of a top-level array, such as "accessors", that `index` refers to.
  Field follow(std::string_view array, const Field& index) const { return root_[array].follow(index); }
  uint32_t index(std::string_view array, const Field& index) const { return root_[array].index(index); }

  /// What a URI holds or leads to.
  std::string_view contents(const Field& uri);
  /// A buffer view's bytes, once any compression is undone.
  std::string_view view_contents(const Field& view);
  /// The bytes that an object's `buffer`, `byteOffset` and `byteLength` mark out.
  std::string_view buffer_range(const Field& owner);

  /// Counts memory that is about to be taken for `part` against the limit for one model.
  void spend(const Field& part, uint64_t bytes);
  uint64_t unspent() const;

 private:
  struct Cached {
    std::mutex mutex;
    std::optional<std::string> bytes;
  };

  /// What `make` gave when `source` was first asked for. Threads wait only for those that want the same.
  std::string_view cached(const Field& source, FunctionRef<std::string()> make);
  std::string_view split_glb();
  void check_support() const;
  std::string_view buffer_contents(const Field& index);
  std::string read(const Field& uri);

  Resolver& resolver_;
  std::string path_;
  std::string bytes_;
  std::string_view binary_chunk_;
  std::shared_ptr<const nlohmann::json> json_;
  Field root_;
  std::mutex mutex_;
  std::map<Field, Cached> cache_;
  std::atomic<uint64_t> spent_ = 0;
};

}  // namespace limn::assets::gltf
