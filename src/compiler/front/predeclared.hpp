#pragma once

#include <vector>

#include "blueprint/primitives.hpp"
#include "compiler/front/symbols.hpp"
#include "compiler/ir/types.hpp"

namespace limn::front {

/// A name that the compiler itself gives a meaning. The rest are in `std/wgsl.limn` and `std/prelude.limn`.
struct Builtin {
  enum class Kind : uint8_t {
    none,
    type,
    host_enum,
    vector,
    matrix,
    array,
    atomic,
    image,
    list,
    buffer,
    pointer,
    op,
    native,
    select,
    bitcast,
    modf,
    frexp,
    ldexp,
    print,
    dispatch,
  };

  Kind kind = Kind::none;
  ir::TypeRef type = nullptr;
  uint32_t columns = 0;  ///< Sizes are zero in `vec<N, T>` and `mat<C, R, T>`.
  uint32_t rows = 0;
  uint32_t index = 0;  ///< A `ScalarOp`, a `Native`, a `BufferKind`, the bits of an `Image`, or into `host_enums()`.
  bool in_wgsl = true;

  bool names_type() const { return kind >= Kind::type && kind <= Kind::pointer; }
};

class Predeclared {
 public:
  explicit Predeclared(Symbols& symbols);

  /// Null if the name means nothing to the compiler.
  const Builtin* find(Symbol symbol) const {
    const bool known = index(symbol) < builtins_.size() && builtins_[index(symbol)].kind != Builtin::Kind::none;
    return known ? &builtins_[index(symbol)] : nullptr;
  }

  std::span<const Symbol> names() const { return names_; }

 private:
  void declare(std::string_view name, Builtin builtin);
  void declare(ir::TypeRef named);
  void declare_types();
  void declare_images();
  void declare_functions();
  void declare_additions();

  Symbols& symbols_;
  std::vector<Symbol> names_;
  std::vector<Builtin> builtins_;
};

}  // namespace limn::front
