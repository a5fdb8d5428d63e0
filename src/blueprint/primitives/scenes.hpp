#pragma once

// Scenes, and what they are made of. The records are in sketch/scene_records.hpp.
// clang-format off
#define LIMN_SCENE_PRIMITIVES(X)                                                                                 \
  X(material_changed, 2, 0, writes)       /* (Material, member) */                                               \
  X(model_parts, 1, 1, query)             /* (Model) -> list<PartRecord> */                                      \
  X(scene_create, 0, 1, acts)             /* () -> Node, its root */                                             \
  X(scene_bounds, 1, 6, acts)             /* (root) -> low, high */                                              \
  X(scene_cast, 8, 8, acts)               /* (root, Ray, layers) -> HitRecord */                                 \
  X(scene_aim, 42, 0, writes)             /* (Texture, CameraRecord), for the scene that is drawn next */        \
  X(scene_draw, 9, 0, acts)               /* (SceneRecord) */                                                    \
  X(node_changed, 2, 0, writes)           /* (Node, member) */                                                   \
  X(node_moved, 1, 0, writes)             /* (Node); the VM passes on a row of them, and then zero */            \
  X(node_add, 1, 1, writes)               /* (Node) -> Node */                                                   \
  X(node_add_mesh, 3, 1, writes)          /* (Node, Mesh, Material) -> Node */                                   \
  X(node_add_model, 3, 1, writes)         /* (Node, Model, its scene or -1) -> Node */                           \
  X(node_attach, 2, 0, writes)            /* (parent, child) */                                                  \
  X(node_remove, 1, 0, writes)                                                                                   \
  X(node_detach, 1, 0, writes)                                                                                   \
  X(node_update, 1, 0, writes)                                                                                   \
  X(node_exists, 1, 1, query)                                                                                    \
  X(node_parent, 1, 1, acts)                                                                                     \
  X(node_children, 1, 1, acts)            /* (Node) -> list<Node> */                                             \
  X(node_find, 2, 1, acts)                /* (Node, name) -> Node */                                             \
  X(node_look_at, 7, 0, writes)           /* (Node, target, up) */                                               \
  X(node_matrix, 1, 16, query)                                                                                   \
  X(node_camera, 1, 41, acts)             /* (Node) -> CameraRecord */                                           \
  X(node_weights, 1, 1, acts)             /* (Node) -> list<f32> */                                              \
  X(node_set_weight, 3, 0, writes)        /* (Node, index, f32) */                                               \
  X(node_animate, 5, 0, writes)           /* (Node, index, time, weight, loop) */                                \
  X(node_animate_named, 5, 0, writes)                                                                            \
  X(node_rest, 1, 0, writes)                                                                                     \
  X(node_set_variant, 2, 0, writes)
// clang-format on
