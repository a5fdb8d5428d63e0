#include "limn/frame.hpp"

namespace limn {
namespace {

/// A value with copies of all that it borrows.
class KeptValue {
 public:
  explicit KeptValue(const Value& value) : name_(value.name.text()), value_(value) {
    using enum ValueType::Kind;
    value_.name = Name(name_);
    switch (value.type.kind) {
      case texture: keep(*static_cast<const Texture*>(value.data)); break;
      case buffer: keep(*static_cast<const Buffer*>(value.data)); break;
      case sampler: keep(*static_cast<const Sampler*>(value.data)); break;
      case raw: {
        Raw copy = *static_cast<const Raw*>(value.data);
        copy.type = type_ = copy.type;
        copy.bytes = bytes_ = {copy.bytes.begin(), copy.bytes.end()};
        keep(copy);
        break;
      }
      default: {
        const size_t each = value.type.kind == boolean ? 1 : value.type.kind >= f64 ? 8 : 4;
        const auto* first = static_cast<const std::byte*>(value.data);
        bytes_.assign(first, first + each * value.type.count);
        value_.data = bytes_.data();
      }
    }
  }
  KeptValue(const KeptValue&) = delete;
  KeptValue& operator=(const KeptValue&) = delete;

  Values values() const { return std::span(&value_, 1); }

 private:
  template <class T>
  void keep(const T& object) {
    object_ = std::make_shared<T>(object);
    value_.data = object_.get();
  }

  std::string name_;
  Value value_;
  std::string type_;
  std::vector<std::byte> bytes_;
  std::shared_ptr<void> object_;
};

}  // namespace

Bundle& Bundle::use(BuiltPipeline pipeline) {
  calls_.emplace_back([pipeline = std::move(pipeline)](Pass& pass) { pass.use(pipeline); });
  return *this;
}

Bundle& Bundle::bind(BindGroup group) {
  calls_.emplace_back([group = std::move(group)](Pass& pass) { pass.bind(group); });
  return *this;
}

Bundle& Bundle::set(Values values) {
  for (const Value& value : values) {
    calls_.emplace_back([kept = std::make_shared<KeptValue>(value)](Pass& pass) { pass.set(kept->values()); });
  }
  return *this;
}

Bundle& Bundle::vertices(Buffer buffer, uint32_t slot) {
  calls_.emplace_back([buffer = std::move(buffer), slot](Pass& pass) { pass.vertices(buffer, slot); });
  return *this;
}

Bundle& Bundle::indices(Buffer buffer) {
  calls_.emplace_back([buffer = std::move(buffer)](Pass& pass) { pass.indices(buffer); });
  return *this;
}

Bundle& Bundle::draw(const Draw& draw) {
  calls_.emplace_back([draw](Pass& pass) { pass.draw(draw); });
  return *this;
}

}  // namespace limn
