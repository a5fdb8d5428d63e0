#include "limn/arguments.hpp"

#include <algorithm>
#include <variant>

#include "base/value_size.hpp"
#include "limn/picture.hpp"
#include "limn/render_context.hpp"

namespace limn {

struct Arguments::Copy {
  /// Gives what a `Value` is to point at.
  const void* take(const Value& value) {
    using enum ValueType::Kind;
    switch (value.type.kind) {
      case texture: return &held.emplace<Texture>(Texture(*static_cast<const Texture*>(value.data)));
      case buffer: return &held.emplace<Buffer>(Buffer(*static_cast<const Buffer*>(value.data)));
      case picture: return &held.emplace<Picture>(Picture(*static_cast<const Picture*>(value.data)));
      case sampler: return &held.emplace<Sampler>(Sampler(*static_cast<const Sampler*>(value.data)));
      case target: return &held.emplace<Target>(Target(*static_cast<const Target*>(value.data)));
      case raw: {
        const Raw given = *static_cast<const Raw*>(value.data);
        type = given.type;
        return &held.emplace<Raw>(type, keep(given.bytes.data(), given.bytes.size()));
      }
      default: return keep(value.data, bytes_of_numbers(value.type)).data();
    }
  }

  std::span<const std::byte> keep(const void* data, size_t size) {
    const auto* first = static_cast<const std::byte*>(data);
    if (first != bytes.data()) bytes.assign(first, first + size);
    return bytes;
  }

  std::string name;
  std::string type;
  std::vector<std::byte> bytes;
  std::variant<Sampler, Texture, Buffer, Picture, Target, Raw> held;
};

Arguments::Arguments() = default;
Arguments::Arguments(Values values) { set(values); }
Arguments::Arguments(const Arguments& other) { set(other.values()); }
Arguments::Arguments(Arguments&&) noexcept = default;
Arguments::~Arguments() = default;

Arguments& Arguments::operator=(Arguments other) noexcept {
  copies_.swap(other.copies_);
  values_.swap(other.values_);
  return *this;
}

void Arguments::set(Values values) {
  for (const Value& value : values) {
    const auto same_name = [&](const Value& kept) { return kept.name.hash() == value.name.hash(); };
    const auto index = static_cast<size_t>(std::ranges::find_if(values_, same_name) - values_.begin());
    if (index == values_.size()) {
      copies_.push_back(std::make_unique<Copy>());
      copies_.back()->name = value.name.text();
      values_.emplace_back(copies_.back()->name, value.type, nullptr);
    }
    values_[index] = Value(values_[index].name, value.type, copies_[index]->take(value));
  }
}

}  // namespace limn
