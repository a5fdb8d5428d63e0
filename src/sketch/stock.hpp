#pragma once

#include <unordered_map>

#include "blueprint/features.hpp"
#include "graph/graph.hpp"
#include "limn/model.hpp"
#include "sketch/attached.hpp"
#include "sketch/upload.hpp"

namespace limn::sites {
struct Image;
}

namespace limn::sketch {

struct MaterialRecord;

/// A program's meshes, textures, materials and models as scenes take them. Each is made when it is first needed.
class Stock final : vm::Roots {
 public:
  explicit Stock(sites::Executor& executor);
  Stock(const Stock&) = delete;
  Stock& operator=(const Stock&) = delete;
  ~Stock();

  Result<Mesh> mesh_of(Ref mesh);
  /// It shows whatever the texture holds at the time. None gives none.
  Picture picture_of(Ref texture);
  /// The pixels that the texture was made from, if nothing has written it. A renderer need not look at those again.
  Picture still_of(Ref texture);
  Result<Material> material_of(Ref material);
  /// For one that `material_of` gave.
  Ref ref_of(const Material& material) const;
  /// That of every node with no mesh. It has the defaults, and assignments do not change them.
  Ref blank_material();
  /// Follows an assignment.
  Result<> material_changed(Ref material, uint32_t member);

  /// A `Model` with materials of its own.
  Result<Ref> open_model(std::shared_ptr<Upload> upload);
  /// `warn` is told of what parts cannot hold, when they are first made.
  Result<Ref> parts_of(Ref model, FunctionRef<void(const Diagnostic&)> warn);
  Result<Model> model_of(Ref model);

  /// Follows a collection. Gives whether that let go of anything more.
  bool sweep();

  /// The renderer's texture for a picture of pixels.
  std::function<Result<graph::Texture>(const Picture&)> texture_for;
  /// Those of the program that is running, if it has any.
  const Features* callables = nullptr;

 private:
  class TexturePicture;

  struct MaterialEntry {
    std::shared_ptr<const scene::PrefabMaterial> source;  ///< If it is a model's.
    std::optional<Material> material;
    std::vector<std::shared_ptr<TexturePicture>> loans;  ///< By `place`.
  };

  struct Still {
    std::weak_ptr<const sites::Image> image;
    Picture picture;
  };

  /// A material that a node has stays, since the program can ask the node for it.
  void visit_roots(FunctionRef<void(std::span<const Word>)> visit) const override;
  /// For one of a material's places: its slots, and then its surface's textures.
  Picture picture_at(MaterialEntry& entry, size_t place, Ref texture);
  MaterialTexture texture_of(MaterialEntry& entry, const MaterialRecord& record, TextureSlot slot);
  Result<> set_surface(MaterialEntry& entry, const Material& material, const CallRecord& record);
  Result<Ref> open_material(const Upload& upload, const scene::PrefabMaterial& source);
  Result<Ref> material_at(Ref list, size_t index);
  /// A list of what `record_for` gives for each item.
  Ref make_list(const auto& items, auto record_for);

  sites::Executor& executor_;
  vm::Heap& heap_;
  Attached<Mesh> meshes_;
  Attached<std::weak_ptr<const scene::PictureState>> pictures_;
  std::unordered_map<const sites::Image*, Still> stills_;
  Attached<MaterialEntry> materials_;
  std::unordered_map<const scene::MaterialState*, std::pair<Ref, std::weak_ptr<const void>>> material_refs_;
  Attached<std::shared_ptr<Upload>> models_;
  Ref blank_ = 0;
  std::vector<Word> words_;
};

}  // namespace limn::sketch
