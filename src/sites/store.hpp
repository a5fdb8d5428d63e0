#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "graph/graph.hpp"
#include "sites/buffers.hpp"
#include "sites/cpu_mips.hpp"
#include "sites/mirror.hpp"
#include "vm/heap.hpp"

namespace limn::sites {

/// The CPU keeps a copy of each texture that it touches.
inline constexpr uint64_t max_mirrored_bytes = uint64_t{1} << 30U;

/// Pixels that textures share until they are written. Neither form takes the device's memory until it is used.
struct Image {
  engine::TextureId plain;
  engine::TextureId with_mips;
};

/// What a stand-in is good for. Only the GPU can use one.
enum class Loan : uint8_t {
  none,      ///< It is no stand-in.
  ended,     ///< Nothing. All references whose loans have ended lead to one such texture.
  surface,   ///< To be drawn onto.
  readable,  ///< To be read.
  drawable,  ///< Both. What kernels write is copied into it.
  storable,  ///< Kernels can also write it themselves.
};

/// A program's texture, of any dimension. Its address lasts until the end of the transaction in which it became
/// unreachable.
struct Texture {
  /// What a failed transaction takes back.
  struct State {
    /// A clear that the GPU has not seen. It waits to become the load of a pass, for many frames if need be.
    std::optional<Color> clear;
    DepthConvention depth = DepthConvention::none;  ///< `none` while the depth is cleared.
    uint32_t depth_samples = 1;
    bool samples_current = false;  ///< The texture is the resolve of `samples`.
    bool vm_current = false;       ///< `vm_texels` has what the texture holds.
    bool mips = false;             ///< The levels above the first are valid.

    /// Must follow any write to the texture, so that nothing made from it passes for current.
    void note_write() { samples_current = vm_current = mips = false; }
  };

  engine::Shape shape;   ///< Of its first level.
  engine::TextureId id;  ///< Null until it is first written. It has one level until mips are first made.
  std::optional<engine::TextureId> committed_id;  ///< If this transaction has replaced `id`.
  /// What it was made from, which serves in place of `id` and may be shared with other textures.
  std::shared_ptr<const Image> image;
  graph::Texture lent;  ///< For a stand-in: what it stands for.
  Loan loan = Loan::none;
  engine::TextureId samples;
  std::array<engine::TextureId, 2> depths;  ///< With one sample, and with four.
  float scale = 0;                          ///< Zero unless it follows the canvas.
  Color blank{};

  State staged;
  State committed;
  Mirror mirror;
  std::vector<std::byte> vm_texels;  ///< For kernels that the VM runs.
  /// What this transaction uploads from them, while nothing has used that and so a later kernel may change it.
  std::span<std::byte> vm_upload;
  CpuMips mirror_mips;
  CpuMips vm_mips;
  bool touched = false;
  uint64_t last_pass = 0;  ///< The recorder's last pass that used it.
  uint64_t last_read = 0;  ///< The frame in which the CPU last read it. Zero if it is not being watched.

  bool has_mips() const { return staged.mips; }
  bool shares_image() const { return image && !id && !staged.clear && !mirror.has_writes(); }
  void forget_cpu_mips() {
    mirror_mips.forget();
    vm_mips.forget();
  }
};

struct Mesh {
  engine::BufferId vertices;
  engine::BufferId indices;
  uint32_t vertex_count = 0;
  uint32_t index_count = 0;
  uint64_t last_pass = 0;
  graph::Buffer declared_vertices;  ///< Good while `last_pass` is open.
  graph::Buffer declared_indices;
};

/// Keeps the textures, meshes and buffers that programs refer to, and the heap that holds the references.
class Store final : vm::ResourceOwner {
 public:
  Store(engine::Engine& engine, rhi::Extent canvas_size, bool kernels_on_vm);
  ~Store();

  vm::Heap& heap() { return heap_; }
  Buffers& buffers() { return buffers_; }
  Texture& canvas() { return *canvas_; }
  /// Null for none.
  Texture* texture(Ref ref) {
    if (ref == 0) return nullptr;
    return ref == canvas_ref_ ? canvas_ : &textures_.items[heap_.resource(ref)];
  }
  Mesh* mesh(Ref ref) { return ref == 0 ? nullptr : &meshes_.items[heap_.resource(ref)]; }
  Ref canvas_ref() const { return canvas_ref_; }
  std::deque<Texture>& textures() { return textures_.items; }

  Result<> check_size(std::string_view what, int64_t width, int64_t height) const;
  rhi::Extent scaled(rhi::Extent canvas, float scale) const;

  Result<Ref> make_blank_texture(int64_t width, int64_t height, Word format);
  Result<Ref> make_layered_texture(rhi::Dimension dimension, std::array<int32_t, 3> size, Word format);
  Result<Ref> make_scaled_texture(float scale, Word format);
  Result<Ref> make_image(std::string label, rhi::Extent size, TextureFormat format, engine::SharedBytes pixels);
  Result<Ref> clone_image(Ref original);
  /// A texture that is pinned and empty, for `lend`.
  Ref make_stand_in();
  /// Until the transaction ends, drawing onto the stand-in replaces what is in `target`.
  void lend(Ref stand_in, graph::Texture target, const engine::Shape& shape);
  /// A stand-in that is `target` until `end_loan`, and never anything else. It has what that holds, or else zeros.
  Ref lend(graph::Texture target, const engine::Shape& shape, Loan loan);
  void end_loan(Ref stand_in);
  Result<Ref> make_mesh(std::span<const VertexRecord> vertices, std::span<const uint32_t> indices);
  Result<> refill(Mesh& mesh, std::span<const VertexRecord> vertices, std::span<const uint32_t> indices);

  /// Puts a new canvas behind `canvas_ref`. The old one is kept until `settle_canvas`, however often a program syncs.
  void replace_canvas();
  void settle_canvas(bool keep_new);

  /// An image that is to be written has no mips from then on.
  engine::TextureId writable(Texture& texture);
  /// Gives the texture new memory, with room for mips and nothing in it.
  engine::TextureId make_room_for_mips(Texture& texture);
  engine::TextureId samples_of(Texture& texture);
  engine::TextureId depth_of(Texture& texture, uint32_t samples);
  engine::TextureId create_like(const Texture& texture, rhi::Extent size);
  /// Takes `id`, which has the texture's contents at a new size.
  void finish_resize(Texture& texture, engine::TextureId id, rhi::Extent size);

  /// Must come before any change to the texture's staged state or its mirror.
  Texture& touch(Texture& texture) {
    if (!std::exchange(texture.touched, true)) touched_.push_back(&texture);
    return texture;
  }
  std::span<Texture* const> touched() const { return touched_; }
  /// Commits or rolls back. Then frees what became unreachable, after showing each such texture to `forget`.
  void end_transaction(bool committed, FunctionRef<void(Texture&)> forget);

 private:
  /// Addresses stay, and a slot that is used again costs no allocation.
  template <class T>
  struct Slots {
    std::deque<T> items;
    std::vector<uint32_t> free;
    std::vector<uint32_t> released;

    uint32_t take() {
      if (free.empty()) {
        free.push_back(static_cast<uint32_t>(items.size()));
        items.emplace_back();
      }
      const uint32_t index = free.back();
      free.pop_back();
      return index;
    }
  };

  void release(vm::ResourceKind kind, uint64_t key) override;

  uint32_t add_blank(const engine::Shape& shape, float scale, const Color& blank);
  Ref add_image(std::shared_ptr<const Image> image);
  Ref refer_to(uint32_t texture);
  Result<> check_layered(const engine::Shape& shape) const;
  rhi::Usage usage_for(const engine::Shape& shape) const;
  engine::TextureId create(const Texture& texture, const engine::Shape& shape);
  engine::TextureId replace_id(Texture& texture, engine::TextureId id);
  void use_canvas(uint32_t slot);
  engine::TextureId companion(engine::TextureId& id, std::string_view label, const engine::Shape& shape);
  Result<> check_mesh(std::span<const VertexRecord> vertices, std::span<const uint32_t> indices) const;
  Result<> refill(engine::BufferId& id, std::span<const std::byte> bytes, rhi::Usage usage);
  void destroy(Texture& texture);
  void destroy(Mesh& mesh);

  const rhi::Device& device_;
  engine::Resources& resources_;
  const rhi::Limits limits_;
  vm::Heap heap_{*this};
  Buffers buffers_;
  Slots<Texture> textures_;
  Slots<Mesh> meshes_;
  std::vector<Texture*> touched_;
  Ref canvas_ref_ = 0;
  Texture* canvas_ = nullptr;
  uint32_t canvas_slot_ = 0;
  uint32_t ended_slot_ = textures_.take();
  std::optional<uint32_t> replaced_canvas_;
};

}  // namespace limn::sites
