#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/pool.hpp"
#include "engine/shape.hpp"
#include "rhi/device.hpp"

namespace limn::engine {

/// Stays the same whatever happens to the device's objects behind it.
using ResourceId = Handle<struct ResourceTag>;
struct TextureId : ResourceId {};
struct BufferId : ResourceId {};

using SharedBytes = std::shared_ptr<const std::vector<std::byte>>;

/// All that it takes to build a resource, at first use and again after its memory was given up.
struct Recipe {
  std::string label;
  Shape shape;
  rhi::Usage usage = rhi::Usage::undefined;
  SharedBytes contents;  ///< In tight rows. Without them the resource is not valid until something writes it.
  /// Keeps a copy of what is uploaded, to build it from again. Once a pass has written it, the copy is of no use.
  bool keeps_uploads = false;
};

/// A resource has a second copy from the first time that its back is asked for.
enum class Side : uint8_t {
  front,
  back,
  committed,  ///< The copy that was the front when this transaction began.
};

/// One copy of a resource, for the length of a transaction.
struct Copy {
  Allocation allocation;
  uint8_t index = 0;
  bool valid = false;  ///< Whether it holds anything as the transaction's passes begin.
};

/// The textures and buffers that outlive a frame. Flips and writes are staged: `commit` makes them last, and
/// `roll_back` forgets them. Uploads stay queued until a commit.
class Resources {
 public:
  explicit Resources(rhi::Device& device) : device_(device) {}
  ~Resources();
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

  Result<TextureId> create_texture(Recipe recipe);
  Result<BufferId> create_buffer(Recipe recipe);
  /// The resource serves until this transaction ends, and its memory until the GPU is done with it. Null is ignored.
  void destroy(ResourceId id);

  /// Null if the resource is gone. The pointer lasts until the next one is created.
  const Recipe* find(ResourceId id) const;
  /// If the shape differs, the resource loses its contents and its queued uploads.
  void reshape(ResourceId id, const Shape& shape);
  /// Gives up all memory. Each resource is rebuilt from its recipe when next used.
  void release_memory();
  void release_memory(ResourceId id);
  /// Whether it held something that its recipe could not bring back, and has not been written whole since.
  bool lost(ResourceId id) const;

  /// Queues bytes for the committed front, ahead of the next submission's passes. A texture takes its whole first
  /// level.
  Result<> upload(ResourceId id, std::span<const std::byte> bytes, uint64_t offset = 0);
  size_t queued_uploads() const { return uploads_.size(); }

  /// Builds the copy if need be.
  Result<Copy> resolve(ResourceId id, Side side = Side::front);
  void flip(ResourceId id);
  /// A pass of this transaction writes the copy, which was resolved to `allocation`.
  void stage_write(ResourceId id, const Allocation& allocation);
  /// Counts the committed transactions that wrote or flipped the resource.
  uint64_t revision(ResourceId id) const { return records_[id].revision; }
  size_t size() const { return records_.size(); }

  void encode_uploads(rhi::Encoder& encoder);
  void commit();
  void roll_back();
  /// Frees what was given up in the transaction that just ended, and says whether there was any.
  bool free_retired();

 private:
  struct Record {
    Recipe recipe;
    std::array<Copy, 2> copies{{{.index = 0}, {.index = 1}}};
    std::array<bool, 2> written{};
    uint8_t front = 0;
    uint8_t committed_front = 0;
    bool staged = false;
    bool lost = false;
    std::vector<std::byte> kept;  ///< All of its contents, or nothing.
    uint64_t revision = 0;
  };

  struct Upload {
    ResourceId id;
    Allocation target;   ///< The upload is void once this is no longer a copy of the resource.
    SharedBytes shared;  ///< If null, the bytes start at `first` in `upload_bytes_`.
    size_t first = 0;
    size_t size = 0;
    uint64_t offset = 0;
  };

  Result<ResourceId> create(Recipe recipe);
  Record& stage(ResourceId id);
  void retire_copies(Record& record);

  rhi::Device& device_;
  Pool<Record, ResourceId> records_;
  std::vector<ResourceId> staged_;
  std::vector<ResourceId> destroyed_;
  std::vector<Allocation> retired_;
  std::vector<Upload> uploads_;
  std::vector<std::byte> upload_bytes_;
};

}  // namespace limn::engine
