#pragma once

#include "base/pool.hpp"
#include "limn/scene.hpp"
#include "sketch/stock.hpp"

namespace limn::scene {
class Nodes;
struct NodeCore;
}  // namespace limn::scene

namespace limn::sketch {

struct NodeRecord;
enum class NodeMember : Word;

/// The scenes of all versions of a program. A program's `Node` is a view of one of their nodes, made when it is asked
/// for. Assignments to it go through to the node, and a scene lasts for as long as any view of it does.
class Scenes {
 public:
  explicit Scenes(sites::Executor& executor);
  Scenes(const Scenes&) = delete;
  Scenes& operator=(const Scenes&) = delete;
  ~Scenes();

  /// For those of `LIMN_SCENE_PRIMITIVES` that start with a node or give one, and do not draw.
  Result<> serve(Primitive primitive, const Word* arguments, Word* result);
  /// These follow assignments. The nodes whose positions were assigned end with a zero.
  Result<> node_changed(Ref ref, NodeMember member);
  void nodes_moved(const Ref* nodes);

  /// No node if it has been removed, or is none.
  Node node_of(Ref node);
  Result<Scene> scene_of(Ref root);

  /// For letting go of a program's variables. A scene whose root only they held ends: no node of it exists any more.
  /// It also collects the heap.
  void end_scenes_with(FunctionRef<void()> let_go);

  Stock stock;

 private:
  struct Views {
    Scene scene;
    Node root = scene.add();
    std::vector<Ref> by_index;  ///< Hints, each of which may since have become another object.
    bool has_ended = false;
  };

  struct View {
    Node node;
    std::shared_ptr<Views> views;
    // The same node, by the shortest way.
    scene::Nodes* nodes = nullptr;
    Handle<scene::NodeCore> id;
  };

  Result<> serve(Primitive primitive, const View& view, const Word* arguments, Word* result);
  Result<Node> add_model(const Node& parent, Ref model, int32_t scene);
  /// The same one each time, for as long as the program keeps it.
  Ref view_of(const std::shared_ptr<Views>& views, const Node& node);
  Ref existing_view(const Views& views, uint32_t index);
  NodeRecord record_of(const Node& node, Ref name);
  /// Brings up to date the views of what the node counts as its own.
  void refresh(const View& view);
  bool sweep();

  vm::Heap& heap_;
  Attached<View> views_;
  bool ending_ = false;  ///< Within `end_scenes_with`.
};

}  // namespace limn::sketch
