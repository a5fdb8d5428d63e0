#include "sketch/scenes.hpp"

#include <glm/gtc/quaternion.hpp>

#include "base/succeed.hpp"
#include "blueprint/primitive_table.hpp"
#include "scene/world.hpp"
#include "sites/request.hpp"
#include "sketch/scene_records.hpp"

namespace limn::sketch {

using scene::Access;

Scenes::Scenes(sites::Executor& executor) : stock(executor), heap_(executor.heap()) {
  heap_.on_collected = std::bind_front(&Scenes::sweep, this);
}

Scenes::~Scenes() { heap_.on_collected = nullptr; }

bool Scenes::sweep() {
  bool let_go = false;
  views_.sweep(heap_, [&](const View& view) {
    view.views->has_ended |= ending_ && view.node == view.views->root;
    let_go |= view.views.use_count() == 1 || view.views->has_ended;
  });
  if (ending_) views_.detach_if([](Ref, const View& view) { return view.views->has_ended; });
  return stock.sweep() || let_go;
}

void Scenes::end_scenes_with(FunctionRef<void()> let_go) {
  if (!views_.owners().empty()) heap_.collect();  // A root that was garbage already is not theirs.
  let_go();
  ending_ = true;
  heap_.collect();
  ending_ = false;
}

Node Scenes::node_of(Ref node) {
  const View* view = views_.find(node);
  return view ? view->node : Node();
}

Result<Scene> Scenes::scene_of(Ref root) {
  if (const View* view = views_.find(root)) return view->views->scene;
  return sites::no_resource("the scene's root");
}

NodeRecord Scenes::record_of(const Node& node, Ref name) {
  const std::optional<Material> material = node.material();
  return {.position = node.position(),
          .rotation = scene::to_xyzw(node.rotation()),
          .scale = node.scale(),
          .direction = glm::normalize(node.rotation()) * glm::vec3(0, 0, -1),
          .visible = node.visible(),
          .layers = node.layers(),
          .casts_shadows = node.casts_shadows(),
          .material = material ? stock.ref_of(*material) : stock.blank_material(),
          .light = sketch::record_of(node.light()),
          .name = name};
}

Ref Scenes::existing_view(const Views& views, uint32_t index) {
  const Ref ref = index < views.by_index.size() ? views.by_index[index] : 0;
  const View* view = views_.find(ref);
  return view && view->views.get() == &views && view->node && view->id.index == index ? ref : 0;
}

Ref Scenes::view_of(const std::shared_ptr<Views>& views, const Node& node) {
  const uint32_t index = scene::World::index_of(node);
  if (const Ref known = node ? existing_view(*views, index) : 0) return known;
  const Ref ref =
      heap_.make_list(to_words(record_of(node, node.name().empty() ? 0 : heap_.make_string(node.name()))), true);
  if (!node) return ref;
  scene::lengthen(views->by_index, index + 1);
  views->by_index[index] = ref;
  scene::Nodes& nodes = Access::state(views->scene)->nodes();
  views_.attach(ref, {node, views, &nodes, nodes.id(index)});
  return ref;
}

void Scenes::refresh(const View& view) {
  if (!view.node) return;
  Access::state(view.views->scene)->instances().for_each_own(view.id.index, [&](uint32_t index) {
    if (const Ref ref = existing_view(*view.views, index)) {
      write_box(heap_, ref, record_of(views_.find(ref)->node, read_box<NodeRecord>(heap_, ref).name));
    }
  });
}

void Scenes::nodes_moved(const Ref* nodes) {
  for (; *nodes != 0; ++nodes) {
    const View* view = views_.find(*nodes);
    if (!view || !view->nodes->holds(view->id)) continue;
    const Word* xyz = heap_.list(*nodes).data();
    const auto number = [&](int i) { return std::bit_cast<float>(xyz[i]); };
    view->nodes->set_position(view->id.index, {number(0), number(1), number(2)});
  }
}

Result<> Scenes::node_changed(Ref ref, NodeMember member) {
  if (!views_.find(ref)) return {};
  const View& view = *views_.find(ref);
  const Node& node = view.node;
  auto record = read_box<NodeRecord>(heap_, ref);
  switch (member) {
    case NodeMember::position: node.set_position(record.position); return succeed();
    case NodeMember::scale: node.set_scale(record.scale); return succeed();
    case NodeMember::visible: node.set_visible(record.visible != 0); return succeed();
    case NodeMember::light: node.set_light(light_of(record.light)); return succeed();
    case NodeMember::name: node.set_name(std::string(heap_.string(record.name))); return succeed();
    case NodeMember::rotation:
      node.set_rotation(scene::to_quat(record.rotation));
      record.direction = glm::normalize(scene::to_quat(record.rotation)) * glm::vec3(0, 0, -1);
      write_box(heap_, ref, record);
      return succeed();
    case NodeMember::direction:
      if (const auto rotation = scene::facing(record.direction, {0, 1, 0})) node.set_rotation(*rotation);
      break;
    case NodeMember::layers: node.set_layers(record.layers); break;
    case NodeMember::casts_shadows: node.set_casts_shadows(record.casts_shadows != 0); break;
    case NodeMember::material: {
      LIMN_LET(const Material material, stock.material_of(record.material));
      node.set_material(material);
    }
  }
  refresh(view);
  return succeed();
}

Result<Node> Scenes::add_model(const Node& parent, Ref model, int32_t scene) {
  LIMN_LET(const Model whole, stock.model_of(model));
  return scene == -1 ? parent.add(whole) : parent.add(whole, static_cast<uint32_t>(scene));
}

Result<> Scenes::serve(Primitive primitive, const Word* arguments, Word* result) {
  if (primitive == Primitive::scene_create) {
    const auto views = std::make_shared<Views>();
    return give(view_of(views, views->root), result);
  }
  if (arguments[0] == 0 && primitive != Primitive::node_exists) return sites::no_resource("the node");
  // A copy, since making a view may move the others.
  const View* found = views_.find(arguments[0]);
  const View view = found ? *found : View();
  return serve(primitive, view, arguments + 1, result);
}

/// `arguments` are those after the node.
Result<> Scenes::serve(Primitive primitive, const View& view, const Word* arguments, Word* result) {
  const Node& node = view.node;
  const auto give_node = [&](const Node& made) { return give(view_of(view.views, made), result); };
  const auto number = [&](size_t i) { return std::bit_cast<float>(arguments[i]); };
  const auto vector = [&](size_t i) { return record_at<glm::vec3>(arguments + i); };
  const auto text = [&] { return heap_.string(arguments[0]); };
  const auto refreshed = [&](Result<> outcome = {}) {
    refresh(view);
    return outcome;
  };
  switch (primitive) {
    case Primitive::scene_bounds: {
      const Box box = view.views ? view.views->scene.bounds() : Box();
      return give(box.empty() ? Box{glm::vec3(0), glm::vec3(0)} : box, result);
    }
    case Primitive::scene_cast: {
      const auto found = view.views ? view.views->scene.cast_ray(vector(0), vector(3), arguments[6]) : std::nullopt;
      const Hit hit = found.value_or(Hit());
      return give(HitRecord{view_of(view.views, hit.node), hit.position, hit.normal, hit.distance}, result);
    }
    case Primitive::node_add: return give_node(node.add());
    case Primitive::node_add_mesh: {
      LIMN_LET(const Mesh mesh, stock.mesh_of(arguments[0]));
      LIMN_LET(const Material material, stock.material_of(arguments[1]));
      return give_node(node.add(mesh, material));
    }
    case Primitive::node_add_model:
      return add_model(node, arguments[0], static_cast<int32_t>(arguments[1])).and_then(give_node);
    case Primitive::node_attach: return node.attach(node_of(arguments[0]));
    case Primitive::node_remove:
    case Primitive::node_detach:
      if (node && node == view.views->root) return fail("bad-argument", "a scene's root cannot leave it; use `clear`");
      primitive == Primitive::node_remove ? node.remove() : node.detach();
      return {};
    case Primitive::node_update: node.update(); return {};
    case Primitive::node_exists: return give<Word>(static_cast<bool>(node), result);
    case Primitive::node_parent: return give_node(node.parent());
    case Primitive::node_children:
      *result = heap_.make_list({}, true);
      for (const Node& child : node.children()) {
        const Ref ref = view_of(view.views, child);
        heap_.list(*result).push_back(ref);
      }
      return {};
    case Primitive::node_find: return give_node(node.find(text()));
    case Primitive::node_look_at: node.look_at(vector(0), vector(3)); return refreshed();
    case Primitive::node_matrix: return give(node.world_matrix(), result);
    case Primitive::node_camera:
      if (const std::optional<Camera> camera = node.camera()) return give(sketch::record_of(*camera), result);
      return fail("bad-argument", "this node is not one of a model's cameras");
    case Primitive::node_weights:
      *result = heap_.make_list({}, false);
      for (const float weight : node.weights()) heap_.list(*result).push_back(std::bit_cast<Word>(weight));
      return {};
    case Primitive::node_set_weight:
      if (!node) return {};
      if (arguments[0] >= node.weights().size()) {
        return fail("index-out-of-range", "there is no morph target {}: this node has {}",
                    static_cast<int32_t>(arguments[0]), node.weights().size());
      }
      Access::state(view.views->scene)->instances().edit_weights(view.id.index)[arguments[0]] = number(1);
      return {};
    case Primitive::node_animate:
      if (static_cast<int32_t>(arguments[0]) < 0) return fail("unknown-animation", "animations count from 0");
      return refreshed(node.animate(arguments[0], number(1), {number(2), arguments[3] != 0}));
    case Primitive::node_animate_named:
      return refreshed(node.animate(text(), number(1), {number(2), arguments[3] != 0}));
    case Primitive::node_rest: node.rest(); return refreshed();
    case Primitive::node_set_variant: return refreshed(node.set_variant(text()));
    default: LIMN_UNREACHABLE();
  }
}

}  // namespace limn::sketch
