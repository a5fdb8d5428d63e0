#include "render/table.hpp"

#include "graph/passes.hpp"
#include "render/services.hpp"

namespace limn::render {
namespace {

constexpr rhi::Usage usage = rhi::Usage::sampled | rhi::Usage::copy_source | rhi::Usage::copy_target;

}  // namespace

Result<engine::Shape> table_shape(const rhi::Device& device, std::string_view label, size_t bytes,
                                  TextureFormat format) {
  const size_t rows = std::max<size_t>((bytes + Table::row_bytes - 1) / Table::row_bytes, 1);
  const uint32_t limit = device.adapter().limits.texture_size;
  if (rows <= limit) return engine::texture_shape({Table::width, static_cast<uint32_t>(rows)}, format);
  return fail("too-large", "the {} take {} bytes, and this device has room for {}", label, bytes,
              limit * Table::row_bytes);
}

Table::Table(Services& services, std::string_view label, TextureFormat format)
    : services_(services), label_(label), format_(format), texture_(services.engine()), lasting_(services.engine()) {}

Result<> Table::make_room(size_t bytes) {
  if (texture_ && texture_.shape().content_bytes() >= bytes) return succeed();
  const rhi::Device& device = services_.engine().device();
  LIMN_LET(engine::Shape shape, table_shape(device, label_, bytes, format_));
  shape.height = std::min(shape.height + shape.height / 4, device.adapter().limits.texture_size);
  keep_previous();
  uploaded_ = 0;
  return texture_.create({std::string(label_), shape, usage});
}

/// Copies a range at once, since the scene may change again before the frame is submitted. It is the end of a row, some
/// whole rows, and the start of another.
Result<> Table::stage(Read read, size_t start, size_t end) {
  constexpr size_t most_rows = 64;
  while (start < end) {
    const size_t column = start % row_bytes;
    const auto rows =
        static_cast<uint32_t>(column == 0 ? std::clamp<size_t>((end - start) / row_bytes, 1, most_rows) : 1);
    const auto length = static_cast<uint32_t>(std::min(end - start, row_bytes - column));
    LIMN_LET(const rhi::Slice slice, services_.engine().device().uploads().allocate(rows * length));
    read(start, {slice.data, size_t{rows} * length});
    const rhi::Rect rect{static_cast<uint32_t>(column / texel_bytes), static_cast<uint32_t>(start / row_bytes),
                         length / uint32_t{texel_bytes}, rows};
    patches_.push_back({rect, {slice.buffer, slice.offset, rhi::padded_row_bytes(format_, rect.width)}});
    start += size_t{rows} * length;
  }
  return succeed();
}

void Table::keep_previous() {
  if (const Stamp now = services_.ledger.now(); std::exchange(kept_, now) == now) return;
  graph::Graph& graph = services_.graph;
  const graph::Texture old = texture_ ? graph.import(texture_.id()) : graph::Texture();
  previous_ = {};
  lasting_since_ = 0;
  if (!has_past_ || !graph.holds(old)) return;
  const engine::Shape shape = texture_.shape();
  if (services_.has_drawn_motion) {
    if (lasting_.shape() != shape && !services_.check(lasting_.create({std::string(label_), shape, usage}))) return;
    lasting_since_ = kept_;
  }
  const graph::Texture copy = lasting_since_ != 0 ? graph.import(lasting_.id()) : graph.create_texture(label_, shape);
  previous_ = add_copy(graph, {"keep last frame's"}, old, copy);
}

graph::Texture Table::upload(graph::Mode mode) {
  keep_previous();
  uploaded_ = services_.ledger.now();
  graph::Graph& graph = services_.graph;
  const graph::Texture target = graph.import(texture_.id());
  graph::CopyPass pass = graph.add_copy_pass({label_});
  pass.run(
      [target](graph::Preparer& preparer) { return preparer.use<graph::CopyTarget>(target); },
      [patches = graph.arena().copy<Patch>(patches_)](graph::CopyCommands& commands, const graph::CopyTarget& texture) {
        for (const Patch& patch : patches) commands.write(texture, patch.rect, patch.rows);
      });
  return pass.write(target, rhi::Usage::copy_target, mode);
}

graph::Texture Table::fill(std::span<const std::byte> bytes) {
  const scene::Revision next = revision_ + 1;
  return mirror(bytes, bytes.size(), {&next, 1}, next);
}

graph::Texture Table::mirror(std::span<const std::byte> bytes, size_t chunk_bytes,
                             std::span<const scene::Revision> changed, scene::Revision revision) {
  const auto read = [&](size_t start, std::span<std::byte> out) { std::memcpy(out.data(), &bytes[start], out.size()); };
  return mirror(bytes.size(), read, chunk_bytes, changed, revision);
}

graph::Texture Table::mirror(size_t size, Read read, size_t chunk_bytes, std::span<const scene::Revision> changed,
                             scene::Revision revision) {
  if (!services_.check(make_room(size))) return {};
  const scene::Revision known = std::exchange(revision_, revision);
  patches_.clear();
  if (!services_.ledger.stands(uploaded_))
    return services_.check(stage(read, 0, size)) ? upload(graph::Mode::overwrite) : graph::Texture();
  for (size_t chunk = 0; known != revision && chunk < changed.size(); ++chunk) {
    const size_t first = chunk;
    while (chunk < changed.size() && changed[chunk] > known) ++chunk;
    if (chunk > first && !services_.check(stage(read, first * chunk_bytes, std::min(chunk * chunk_bytes, size))))
      return {};
  }
  return patches_.empty() ? services_.graph.import(texture_.id()) : upload(graph::Mode::modify);
}

graph::Texture Table::previous(Stamp since) {
  has_past_ = true;
  const Ledger& ledger = services_.ledger;
  if (kept_ == ledger.now() && previous_) return previous_;
  if (since < lasting_since_ && ledger.stands(since) && ledger.stands(lasting_since_))
    return services_.graph.import(lasting_.id());
  return texture_ ? services_.graph.import(texture_.id()) : graph::Texture();
}

}  // namespace limn::render
