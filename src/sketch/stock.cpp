#include "sketch/stock.hpp"

#include <algorithm>
#include <numeric>

#include "features/calls.hpp"
#include "render/pictures.hpp"
#include "scene/model.hpp"
#include "sites/recorder.hpp"
#include "sites/request.hpp"
#include "sketch/scene_records.hpp"

namespace limn::sketch {
namespace {

using scene::Access;

template <class Item>
std::vector<Item> contents_of(engine::Resources& resources, engine::BufferId id, size_t count) {
  std::vector<Item> items(count);
  if (count != 0)
    std::memcpy(static_cast<void*>(items.data()), resources.find(id)->contents->data(), count * sizeof(Item));
  return items;
}

}  // namespace

class Stock::TexturePicture final : public render::DevicePicture {
 public:
  TexturePicture(Stock& stock, Ref texture) : stock_(stock), heap_(stock.heap_), texture_(texture) {
    heap_.pin(texture_);
  }
  TexturePicture(const TexturePicture&) = delete;
  TexturePicture& operator=(const TexturePicture&) = delete;
  ~TexturePicture() override { heap_.unpin(texture_); }

  void show(Ref texture) {
    heap_.pin(texture);
    heap_.unpin(std::exchange(texture_, texture));
  }

  Picture still() const override { return stock_.still_of(texture_); }

  Result<graph::Texture> import(graph::Graph& graph) const override {
    if (const Picture pixels = still()) return stock_.texture_for(pixels);
    sites::Recorder& recorder = stock_.executor_.recorder();
    sites::Texture& texture = *stock_.executor_.store().texture(texture_);
    if (texture.loan == sites::Loan::ended) return sites::expired("a texture of a material or of the sky");
    // Levels that the program once made must not be sampled stale.
    if (!texture.lent && graph.shape(recorder.contents(texture)).mips > 1) recorder.make_mips(texture);
    return recorder.contents(texture);
  }

 private:
  Stock& stock_;
  vm::Heap& heap_;
  Ref texture_;
};

Stock::Stock(sites::Executor& executor) : executor_(executor), heap_(executor.heap()) { heap_.add_roots(*this); }
Stock::~Stock() { heap_.remove_roots(*this); }

Result<Mesh> Stock::mesh_of(Ref mesh) {
  if (mesh == 0) return sites::no_resource("the mesh");
  if (const Mesh* known = meshes_.find(mesh)) return *known;
  const sites::Mesh& source = *executor_.store().mesh(mesh);
  engine::Resources& resources = executor_.engine().resources();
  std::vector<uint32_t> indices = contents_of<uint32_t>(resources, source.indices, source.index_count);
  if (indices.empty()) {
    indices.resize(source.vertex_count);
    std::iota(indices.begin(), indices.end(), 0U);
  }
  LIMN_LET(Mesh made, Mesh::create(contents_of<Vertex>(resources, source.vertices, source.vertex_count), indices));
  return meshes_.attach(mesh, std::move(made));
}

Picture Stock::picture_of(Ref texture) {
  if (texture == 0) return {};
  const auto* known = pictures_.find(texture);
  std::shared_ptr<const scene::PictureState> state = known ? known->lock() : nullptr;
  if (!state) pictures_.attach(texture, state = std::make_shared<TexturePicture>(*this, texture));
  return Access::wrap<Picture>(std::move(state));
}

/// Each loan is a new texture, and a material that had a new picture for each would be sorted and batched anew.
Picture Stock::picture_at(MaterialEntry& entry, size_t place, Ref texture) {
  if (texture == 0 || executor_.store().texture(texture)->loan == sites::Loan::none) return picture_of(texture);
  scene::lengthen(entry.loans, place + 1);
  std::shared_ptr<TexturePicture>& own = entry.loans[place];
  if (!own) own = std::make_shared<TexturePicture>(*this, texture);
  own->show(texture);
  return Access::wrap<Picture>(own);
}

Picture Stock::still_of(Ref texture) {
  const sites::Texture* source = executor_.store().texture(texture);
  if (!source || !source->shares_image()) return {};
  Still& still = stills_[source->image.get()];
  if (still.image.expired()) {
    const engine::Recipe& recipe = *executor_.engine().resources().find(source->image->plain);
    still = {source->image, scene::make_picture(
                                {recipe.shape.width, recipe.shape.height, recipe.shape.format, true, recipe.contents})};
  }
  return still.picture;
}

Result<Material> Stock::material_of(Ref material) {
  if (material == 0) return sites::no_resource("the material");
  MaterialEntry* entry = materials_.find(material);
  if (!entry) entry = &materials_.attach(material, {});
  if (entry->material) return *entry->material;
  const auto record = read_box<MaterialRecord>(heap_, material);
  const Material made = entry->source ? scene::make_material(*entry->source) : Material();
  made.set_pbr(pbr_of(record));
  for (size_t i = 0; i < texture_slot_count; ++i) {
    made.set_texture(static_cast<TextureSlot>(i), texture_of(*entry, record, static_cast<TextureSlot>(i)));
  }
  LIMN_TRY(set_surface(*entry, made, record.surface));
  material_refs_[Access::state(made).get()] = {material, Access::state(made)};
  return entry->material.emplace(made);
}

Ref Stock::ref_of(const Material& material) const { return material_refs_.at(Access::state(material).get()).first; }

Ref Stock::blank_material() {
  if (blank_ == 0) heap_.pin(blank_ = heap_.make_list(to_words(record_of(Pbr())), true));
  return blank_;
}

Result<> Stock::material_changed(Ref material, uint32_t member) {
  if (material == blank_) {
    write_box(heap_, material, record_of(Pbr()));
    return {};
  }
  MaterialEntry* entry = materials_.find(material);
  if (!entry || !entry->material) return {};
  const auto record = read_box<MaterialRecord>(heap_, material);
  if (member < material_factor_count) {
    entry->material->set_pbr(pbr_of(record));
  } else if (member < material_factor_count + 2 * texture_slot_count) {
    const auto slot = static_cast<TextureSlot>((member - material_factor_count) % texture_slot_count);
    entry->material->set_texture(slot, texture_of(*entry, record, slot));
  }
  return member == material_surface_member ? set_surface(*entry, *entry->material, record.surface) : Result<>();
}

Result<> Stock::set_surface(MaterialEntry& entry, const Material& material, const CallRecord& record) {
  if (heap_.string(record.function).empty() || !callables) {
    Access::state(material)->arguments = {};
    material.set_surface({});
    return {};
  }
  LIMN_LET(const features::Call call, features::find_call(*callables, heap_, record));
  LIMN_TRY(features::check_kind(*call.function, CallKind::surface));
  Arguments& kept = Access::state(material)->arguments;
  const auto name_of = [](const Value& value) { return value.name.text(); };
  if (!std::ranges::equal(kept.values(), call.function->parameters, {}, name_of, &NamedValue::name)) kept = {};
  if (Access::state(material)->surface != call.function->name) material.set_surface(call.function->name);
  std::span<const Word> words = call.arguments;
  size_t place = texture_slot_count;
  for (const NamedValue& each : call.function->parameters) {
    if (each.is_texture && words[0] == 0) return sites::no_resource(fmt::format("`{}`", each.name));
    each.is_texture ? material.set({{each.name, picture_at(entry, place++, words[0])}})
                    : material.set({{each.name, Raw(each.type, std::as_bytes(words.first(each.words)))}});
    words = words.subspan(each.words);
  }
  return {};
}

/// A neutral texture stands for what the file has there: nothing, or a texture on uvs that parts lack. In the slots of
/// extensions, none stands for it.
MaterialTexture Stock::texture_of(MaterialEntry& entry, const MaterialRecord& record, TextureSlot slot) {
  const auto index = static_cast<size_t>(slot);
  MaterialTexture texture = entry.source ? entry.source->texture(slot) : MaterialTexture();
  const Ref ref = record.textures[index];
  const Picture still = still_of(ref);
  const bool is_neutral =
      still && Access::state(still)->image.pixels == Access::state(neutral_picture(slot))->image.pixels;
  if (index < base_slot_count ? !is_neutral : ref != 0) texture.picture = picture_at(entry, index, ref);
  texture.uv_transform = record.uv_transforms[index];
  return texture;
}

Ref Stock::make_list(const auto& items, auto record_for) {
  words_.clear();
  for (const auto& item : items) append_words(words_, record_for(item));
  return heap_.make_list(words_, true);
}

Result<Ref> Stock::open_material(const Upload& upload, const scene::PrefabMaterial& source) {
  MaterialRecord record = record_of(source.pbr);
  for (size_t slot = 0; slot < base_slot_count; ++slot) {
    const MaterialTexture& texture = source.textures[slot];
    const bool fits = texture.picture && source.fits_parts(texture);
    LIMN_LET(record.textures[slot],
             upload.fresh_texture(fits ? texture.picture : neutral_picture(static_cast<TextureSlot>(slot))));
  }
  std::ranges::transform(source.textures, record.uv_transforms.begin(), &MaterialTexture::uv_transform);
  record.name = heap_.make_string(source.name);
  const Ref material = heap_.make_list(to_words(record), true);
  materials_.attach(material, {{upload.asset().content->file.prefab, &source}});
  return material;
}

Result<Ref> Stock::open_model(std::shared_ptr<Upload> upload) {
  const AssetContent& content = *upload->asset().content;
  const scene::Prefab& prefab = *content.file.prefab;
  const Box box = content.bounds.empty() ? Box{glm::vec3(0), glm::vec3(0)} : content.bounds;
  words_.clear();
  for (const scene::PrefabMaterial& material : prefab.materials) {
    LIMN_LET(words_.emplace_back(), open_material(*upload, material));
  }
  const auto text = [&](std::string_view name) { return heap_.make_string(name); };
  const ModelRecord record{
      .low = box.low,
      .high = box.high,
      .materials = heap_.make_list(words_, true),
      .animations = make_list(prefab.animations,
                              [&](const auto& each) { return AnimationRecord{text(each.name), each.duration}; }),
      .cameras =
          make_list(content.cameras,
                    [&](const auto& each) { return ModelCameraRecord{text(each.name), record_of(each.camera)}; }),
      .variants = make_list(prefab.variants, text),
      .scenes = make_list(prefab.scenes, [&](const auto& each) { return text(each.name); }),
      .made_parts = heap_.make_list({}, true)};
  const Ref model = heap_.make_list(to_words(record), true);
  models_.attach(model, std::move(upload));
  return model;
}

Result<Ref> Stock::material_at(Ref list, size_t index) {
  if (list != 0 && index < heap_.list(list).size()) return heap_.list(list)[index];
  return fail("index-out-of-range", "the model's meshes need a material {}, which its `materials` no longer has",
              index);
}

Result<Ref> Stock::parts_of(Ref model, FunctionRef<void(const Diagnostic&)> warn) {
  if (model == 0) return sites::no_resource("the model");
  auto record = read_box<ModelRecord>(heap_, model);
  const std::shared_ptr<Upload>* upload = models_.find(model);
  if (!upload || (record.made_parts != 0 && !heap_.list(record.made_parts).empty())) return record.made_parts;
  const bool is_first = !(*upload)->has_parts();
  LIMN_LET(const std::span<const scene::Part> parts, (*upload)->parts());
  if (is_first) std::ranges::for_each((*upload)->asset().content->file.beyond_parts, warn);
  words_.clear();
  for (const scene::Part& part : parts) {
    LIMN_LET(const Ref material, material_at(record.materials, part.material));
    append_words(words_, PartRecord{(*upload)->mesh(part.mesh), part.transform, material});
  }
  record.made_parts = heap_.make_list(words_, true);
  write_box(heap_, model, record);
  return record.made_parts;
}

Result<Model> Stock::model_of(Ref model) {
  const std::shared_ptr<Upload>* upload = models_.find(model);
  if (!upload) return fail("no-resource", "only a model that `model` has loaded can be added to a scene");
  const std::shared_ptr<const scene::Prefab>& prefab = (*upload)->asset().content->file.prefab;
  std::vector<Material> materials;
  for (size_t i = 0; i < prefab->materials.size(); ++i) {
    LIMN_LET(const Ref ref, material_at(read_box<ModelRecord>(heap_, model).materials, i));
    LIMN_LET(Material material, material_of(ref));
    materials.push_back(std::move(material));
  }
  return scene::make_model(prefab, materials);
}

void Stock::visit_roots(FunctionRef<void(std::span<const Word>)> visit) const {
  for (const auto& [state, entry] : material_refs_) {
    if (entry.second.use_count() > 1) visit({&entry.first, 1});
  }
}

bool Stock::sweep() {
  bool let_go = false;
  meshes_.sweep(heap_);
  pictures_.sweep(heap_);
  materials_.sweep(heap_, [&](const MaterialEntry& entry) {
    if (entry.material) let_go |= material_refs_.erase(Access::state(*entry.material).get()) != 0;
  });
  models_.sweep(heap_, [&](const std::shared_ptr<Upload>& upload) { let_go |= upload.use_count() == 1; });
  std::erase_if(stills_, [](const auto& entry) { return entry.second.image.expired(); });
  return let_go;
}

}  // namespace limn::sketch
