#include "assets/gltf/accessor.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/check.hpp"

namespace limn::assets::gltf {
namespace {

ComponentType read_component_type(const Field& owner) {
  const Field type = owner["componentType"];
  if (type.whole() < 5120 || type.whole() == 5124 || type.whole() > 5126) {
    type.refuse("{} is not a component type", type.whole());
  }
  return static_cast<ComponentType>(type.whole());
}

/// Calls `use` with a value of the type.
template <class Use>
auto with_component_type(ComponentType type, Use use) {
  switch (type) {
    case ComponentType::i8: return use(int8_t{});
    case ComponentType::u8: return use(uint8_t{});
    case ComponentType::i16: return use(int16_t{});
    case ComponentType::u16: return use(uint16_t{});
    case ComponentType::u32: return use(uint32_t{});
    case ComponentType::f32: return use(float{});
  }
  LIMN_UNREACHABLE();
}

template <class Use>
void with_index_type(const Field& owner, Use use) {
  with_component_type(read_component_type(owner), [&]<class Component>(Component zero) {
    if constexpr (std::is_unsigned_v<Component>) {
      use(zero);
    } else {
      owner["componentType"].refuse("indices must be unsigned integers");
    }
  });
}

/// Files are little-endian, as is every machine that Limn runs on, and need not be aligned.
template <class Component>
Component load(const char* bytes, size_t index = 0) {
  static_assert(std::endian::native == std::endian::little);
  Component value;
  std::memcpy(&value, bytes + index * sizeof value, sizeof value);
  return value;
}

template <class Component>
float to_float(Component value, bool normalized) {
  if (!std::is_integral_v<Component> || !normalized) return static_cast<float>(value);
  return std::max(static_cast<float>(value) / static_cast<float>(std::numeric_limits<Component>::max()), -1.F);
}

/// Nothing in glTF uses MAT2 or MAT3.
std::string_view type_name(uint32_t components) {
  constexpr std::array<std::string_view, 4> names{"SCALAR", "VEC2", "VEC3", "VEC4"};
  return components == 16 ? "MAT4" : names[components - 1];
}

uint32_t component_count(const Field& type, uint32_t fewest, uint32_t most) {
  for (uint32_t count = fewest; count <= most; ++count) {
    if (type.text() == type_name(count)) return count;
  }
  type.refuse("it is {}, but is used where {} is needed", type.text(), type_name(most));
}

}  // namespace

Accessor::Accessor(Document& document, const Field& index, uint32_t fewest, uint32_t most,
                   std::optional<Decoded> decoded)
    : document_(document),
      field_(document.follow("accessors", index)),
      decoded_(std::move(decoded)),
      type_(decoded_ ? decoded_->type : read_component_type(field_)),
      count_(decoded_ ? decoded_->count : field_["count"].whole()),
      components_(component_count(field_["type"], fewest, most)) {
  const size_t element_size = components_ * with_component_type(type_, [](auto zero) { return sizeof zero; });
  static constexpr std::array<char, 16 * sizeof(float)> zeros{};
  if (!decoded_) {
    dense_ = field_["bufferView"] ? locate(field_, count_, element_size) : Elements{zeros.data(), 0};
  } else if (decoded_->components == components_) {
    dense_ = {decoded_->bytes.data(), element_size};
  } else {
    field_["type"].refuse("it is {}, but its data has {} components", type_name(components_), decoded_->components);
  }
  if (const Field sparse = field_["sparse"]) locate_sparse(sparse, element_size);
}

Accessor::Elements Accessor::locate(const Field& owner, size_t count, size_t element_size) const {
  const Field view = document_.follow("bufferViews", owner["bufferView"]);
  const std::string_view bytes = document_.view_contents(view);
  const uint64_t stride = view["byteStride"].whole(0) == 0 ? element_size : view["byteStride"].whole();
  if (stride < element_size || stride > 252) {
    view["byteStride"].refuse("it is {}, but for {} it must be from {} to 252", stride, field_.path(), element_size);
  }
  const uint64_t offset = owner["byteOffset"].whole(0);
  const uint64_t end = count == 0 ? offset : offset + (count - 1) * stride + element_size;
  if (end > bytes.size()) owner.refuse("it ends at byte {} of {}, which has {}", end, view.path(), bytes.size());
  return {bytes.data() + offset, static_cast<size_t>(stride)};
}

void Accessor::locate_sparse(const Field& sparse, size_t element_size) {
  const size_t count = sparse["count"].whole();
  sparse_ = locate(sparse["values"], count, element_size);
  const Field indices = sparse["indices"];
  with_index_type(indices, [&]<class Index>(Index) {
    const Elements found = locate(indices, count, sizeof(Index));
    document_.spend(indices, count * sizeof(uint32_t));
    sparse_indices_.resize(count);
    for (size_t i = 0; i < count; ++i) sparse_indices_[i] = load<Index>(found.data + i * found.stride);
  });
  for (const uint32_t index : sparse_indices_) {
    if (index >= count_) indices.refuse("it replaces element {}, but there are only {}", index, count_);
  }
}

template <class Visit>
void Accessor::for_each(size_t first, size_t count, Visit visit) const {
  LIMN_CHECK(first + count <= count_);
  for (size_t i = 0; i < count; ++i) visit(i, dense_.data + (first + i) * dense_.stride);
  for (size_t i = 0; i < sparse_indices_.size(); ++i) {
    const size_t index = sparse_indices_[i];
    if (index >= first && index < first + count) visit(index - first, sparse_.data + i * sparse_.stride);
  }
}

void Accessor::read_floats(size_t first, size_t count, std::byte* target, size_t target_stride) const {
  const bool normalized = field_["normalized"].flag();
  with_component_type(type_, [&]<class Component>(Component) {
    for_each(first, count, [&, components = components_](size_t position, const char* element) {
      auto* values = reinterpret_cast<float*>(target + position * target_stride);
      for (size_t i = 0; i < components; ++i) values[i] = to_float(load<Component>(element, i), normalized);
    });
  });
}

void Accessor::check_finite(std::span<const float> values, size_t first) const {
  const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
  if (bad != values.end()) field_.refuse("element {} is not finite", first + (bad - values.begin()) / components_);
}

std::vector<uint32_t> Accessor::read_indices() const {
  std::vector<uint32_t> indices(count_);
  with_index_type(field_, [&]<class Index>(Index) {
    for_each(0, count_, [&](size_t position, const char* element) { indices[position] = load<Index>(element); });
  });
  return indices;
}

}  // namespace limn::assets::gltf
