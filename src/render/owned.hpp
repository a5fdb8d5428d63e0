#pragma once

#include "engine/engine.hpp"
#include "graph/graph.hpp"

namespace limn::render {

/// One of the engine's textures or buffers, which is destroyed with this.
template <class Id>
class Owned {
 public:
  explicit Owned(engine::Engine& engine) : resources_(&engine.resources()) {}
  Owned(Owned&& other) noexcept : resources_(other.resources_), id_(std::exchange(other.id_, {})) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() { resources_->destroy(id_); }

  explicit operator bool() const { return static_cast<bool>(id_); }
  Id id() const { return id_; }
  /// Empty if there is none.
  engine::Shape shape() const { return id_ ? resources_->find(id_)->shape : engine::Shape{}; }

  /// What it had serves until the transaction ends.
  Result<> create(engine::Recipe recipe) {
    resources_->destroy(std::exchange(id_, {}));
    if constexpr (std::same_as<Id, engine::TextureId>) {
      LIMN_LET(id_, resources_->create_texture(std::move(recipe)));
    } else {
      LIMN_LET(id_, resources_->create_buffer(std::move(recipe)));
    }
    return {};
  }

 private:
  engine::Resources* resources_;
  Id id_;
};

using OwnedTexture = Owned<engine::TextureId>;
using OwnedBuffer = Owned<engine::BufferId>;

}  // namespace limn::render
