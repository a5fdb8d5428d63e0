#pragma once

#include <cstring>

#include "limn/callback.hpp"
#include "render/ledger.hpp"
#include "render/owned.hpp"
#include "scene/tables.hpp"

namespace limn::render {

struct Services;

/// An array on the device, as `row` in `std/render/view.limn` reads it.
class Table {
 public:
  static constexpr uint32_t width = 2048;
  static constexpr size_t texel_bytes = 16;
  static constexpr size_t row_bytes = width * texel_bytes;

  /// `format` has four 32-bit channels.
  Table(Services& services, std::string_view label, TextureFormat format = TextureFormat::rgba32float);

  /// Uploads what `pack` makes of the items, in the chunks that have changed since it last did. It is null if the frame
  /// has failed.
  template <class Item, std::invocable<const Item&> Pack>
  graph::Texture mirror(const std::vector<Item>& items, std::span<const scene::Revision> changed,
                        scene::Revision revision, Pack pack) {
    constexpr size_t size = sizeof(std::invoke_result_t<Pack, const Item&>);
    static_assert(row_bytes % size == 0 && size % texel_bytes == 0);
    const auto read = [&](size_t start, std::span<std::byte> out) {
      const Item* item = &items[start / size];
      for (size_t at = 0; at < out.size(); at += size) {
        const auto packed = pack(*item++);
        std::memcpy(&out[at], &packed, size);
      }
    };
    return mirror(items.size() * size, read, size * scene::chunk_size, changed, revision);
  }
  /// The same for the items as they are.
  template <class Item>
  graph::Texture mirror(const scene::Tracked<Item>& array, scene::Revision revision) {
    static_assert(sizeof(Item) % texel_bytes == 0);
    return mirror(std::as_bytes(std::span(array.items)), sizeof(Item) * scene::chunk_size, array.changed, revision);
  }
  /// Uploads all of them, for contents that are made anew each time.
  graph::Texture fill(std::span<const std::byte> bytes);

  /// As it was before its last change, if that came after the transaction `since` or in this one. Until the renderer
  /// first draws motion, only one in this transaction counts, and the copy is made only if a pass reads it.
  graph::Texture previous(Stamp since);

 private:
  struct Patch {
    rhi::Rect rect;
    rhi::BufferRows rows;
  };

  /// Fills its span with the bytes from that offset on.
  using Read = Callback<size_t, std::span<std::byte>>;

  graph::Texture mirror(size_t size, Read read, size_t chunk_bytes, std::span<const scene::Revision> changed,
                        scene::Revision revision);
  graph::Texture mirror(std::span<const std::byte> bytes, size_t chunk_bytes, std::span<const scene::Revision> changed,
                        scene::Revision revision);
  Result<> make_room(size_t bytes);
  Result<> stage(Read read, size_t start, size_t end);
  /// Before the first change in a transaction.
  void keep_previous();
  graph::Texture upload(graph::Mode mode);

  Services& services_;
  std::string_view label_;
  TextureFormat format_;
  OwnedTexture texture_;
  scene::Revision revision_ = 0;
  Stamp uploaded_ = 0;
  Stamp kept_ = 0;
  graph::Texture previous_;  ///< Good during the transaction `kept_`.
  OwnedTexture lasting_;     ///< The same, for views that are drawn in later transactions.
  Stamp lasting_since_ = 0;
  bool has_past_ = false;  ///< `previous` has been asked for.
  std::vector<Patch> patches_;
};

/// The shape of a table of so many bytes, or the error that the device has no room for it.
Result<engine::Shape> table_shape(const rhi::Device& device, std::string_view label, size_t bytes,
                                  TextureFormat format);

}  // namespace limn::render
