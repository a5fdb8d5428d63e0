#pragma once

#include <span>

#include "base/fail.hpp"
#include "blueprint/features.hpp"
#include "vm/heap.hpp"

namespace limn::features {

/// A function for a renderer, and its own arguments.
struct Call {
  const Callable* function = nullptr;
  std::span<const Word> arguments;
  uint64_t key = 0;  ///< Its histories go by this.
};

/// The arguments are the heap's, and last until it next makes an object.
Result<Call> find_call(const Features& features, vm::Heap& heap, const CallRecord& record);

/// A name needs no path if only one function has it.
Result<const Callable*> find_callable(const Features* features, std::string_view name);

/// Refuses a function of another kind.
Result<> check_kind(const Callable& function, CallKind kind);

Result<> check_device(const Callable& function, FunctionRef<bool(ShaderFeature)> supports);

}  // namespace limn::features
