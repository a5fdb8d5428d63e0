#include "render/table.hpp"

#include "render/services.hpp"

namespace limn::render {

Result<engine::Shape> table_shape(const rhi::Device& device, std::string_view label, size_t bytes,
                                  TextureFormat format) {
  const size_t rows = std::max<size_t>((bytes + Table::row_bytes - 1) / Table::row_bytes, 1);
  const uint32_t limit = device.adapter().limits.texture_size;
  if (rows <= limit) return engine::texture_shape({Table::width, static_cast<uint32_t>(rows)}, format);
  return fail("too-large", "the {} take {} bytes, and this device has room for {}", label, bytes,
              limit * Table::row_bytes);
}

Table::Table(Services& services, std::string_view label, TextureFormat format)
    : services_(services), label_(label), format_(format), texture_(services.engine()) {}

bool Table::holds(size_t bytes) const {
  return services_.ledger.stands(uploaded_) && texture_.shape().content_bytes() >= bytes;
}

graph::Texture Table::upload_whole(std::span<const std::byte> bytes) {
  graph::Graph& graph = services_.graph;
  if (!texture_ || texture_.shape().content_bytes() < bytes.size()) {
    const rhi::Device& device = graph.engine().device();
    const auto create = [&](engine::Shape shape) {
      using enum rhi::Usage;
      shape.height = std::min(shape.height + shape.height / 4, device.adapter().limits.texture_size);
      return texture_.create({std::string(label_), shape, sampled | copy_source | copy_target});
    };
    if (!services_.check(table_shape(device, label_, bytes.size(), format_).and_then(create))) return {};
    previous_ = {};
  }
  const engine::Shape shape = texture_.shape();
  const std::span<std::byte> padded = graph.arena().make_array<std::byte>(shape.content_bytes());
  std::ranges::copy(bytes, padded.begin());
  const graph::Patch* all = graph.arena().make<graph::Patch>(rhi::Rect{0, 0, width, shape.height}, padded);
  uploaded_ = services_.ledger.now();
  return add_upload(graph, {label_}, graph.import(texture_.id()), {all, 1});
}

/// A range is the end of a row, some whole rows, and the start of another.
void Table::add_patches(std::span<const std::byte> bytes, size_t start, size_t end) {
  // The scene may change again before the frame is submitted.
  auto* copy = static_cast<std::byte*>(services_.graph.arena().allocate(end - start, texel_bytes));
  std::memcpy(copy, bytes.data() + start, end - start);
  while (start < end) {
    const size_t column = start % row_bytes;
    const size_t rows = column == 0 ? std::max<size_t>((end - start) / row_bytes, 1) : 1;
    const size_t length = std::min(end - start, row_bytes - column);
    patches_.push_back({{static_cast<uint32_t>(column / texel_bytes), static_cast<uint32_t>(start / row_bytes),
                         static_cast<uint32_t>(length / texel_bytes), static_cast<uint32_t>(rows)},
                        {copy, rows * length}});
    copy += rows * length;
    start += rows * length;
  }
}

graph::Texture Table::fill(std::span<const std::byte> bytes) {
  const scene::Revision next = revision_ + 1;
  return mirror(bytes, bytes.size(), {&next, 1}, next);
}

graph::Texture Table::mirror(std::span<const std::byte> bytes, size_t chunk_bytes,
                             std::span<const scene::Revision> changed, scene::Revision revision) {
  graph::Graph& graph = services_.graph;
  const bool whole = !holds(bytes.size());
  const scene::Revision known = std::exchange(revision_, revision);
  patches_.clear();
  for (size_t chunk = 0; !whole && known != revision && chunk < changed.size(); ++chunk) {
    const size_t first = chunk;
    while (chunk < changed.size() && changed[chunk] > known) ++chunk;
    const size_t end = std::min(chunk * chunk_bytes, bytes.size());
    if (first * chunk_bytes < end) add_patches(bytes, first * chunk_bytes, end);
  }
  const graph::Texture texture = texture_ ? graph.import(texture_.id()) : graph::Texture();
  if (!whole && patches_.empty()) return texture;

  if (uploaded_ != services_.ledger.now()) {
    previous_ = graph.holds(texture)
                    ? add_copy(graph, {"keep last frame's"}, texture, graph.create_texture(label_, texture_.shape()))
                    : graph::Texture();
  }
  if (whole) return upload_whole(bytes);
  uploaded_ = services_.ledger.now();
  return add_upload(graph, {label_}, texture, graph.arena().copy<graph::Patch>(patches_));
}

graph::Texture Table::previous() const {
  if (uploaded_ == services_.ledger.now() && previous_) return previous_;
  return texture_ ? services_.graph.import(texture_.id()) : graph::Texture();
}

}  // namespace limn::render
