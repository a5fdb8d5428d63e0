#include "features/calls.hpp"

#include <algorithm>

namespace limn::features {

Result<Call> find_call(const Features& features, vm::Heap& heap, const CallRecord& record) {
  const std::string_view name = heap.string(record.function);
  if (name.empty()) return fail("no-function", "this was never given a call of a function");
  const auto function = std::ranges::find(features.callables, name, &Callable::name);
  const std::span<const Word> arguments = record.arguments != 0 ? heap.list(record.arguments) : std::span<Word>();
  size_t words = 0;
  if (function != features.callables.end()) {
    for (const NamedValue& parameter : function->parameters) words += parameter.words;
    if (function->shape == record.shape && arguments.size() >= words)
      return Call{&*function, arguments.first(words), record.site};
  }
  return fail("stale-call", "this call of `{}` was kept from before a save that changed its parameters; make it again",
              name);
}

Result<const Callable*> find_callable(const Features* features, std::string_view name) {
  const Callable* found = nullptr;
  size_t alike = 0;
  for (const Callable& each : features ? std::span(features->callables) : std::span<const Callable>()) {
    if (each.name == name) return &each;
    if (!each.name.ends_with(name) || each.name[each.name.size() - name.size() - 1] != ':') continue;
    found = &each;
    ++alike;
  }
  if (alike == 1) return found;
  if (alike > 1) return fail("unknown-function", "several functions are called `{}`, such as `{}`", name, found->name);
  return fail("unknown-function", "the library has no @feature, @pixel_effect or @pipeline function `{}`", name);
}

Result<> check_kind(const Callable& function, CallKind kind) {
  static constexpr std::array names{"surface", "pixel_effect", "feature", "pipeline"};
  if (function.kind == kind) return {};
  return fail("wrong-function", "`{}` is a @{} function, and this takes a @{}", function.name,
              names[static_cast<size_t>(function.kind)], names[static_cast<size_t>(kind)]);
}

Result<> check_device(const Callable& function, FunctionRef<bool(ShaderFeature)> supports) {
  for (uint32_t bit = 0; bit < shader_feature_count; ++bit) {
    const auto feature = static_cast<ShaderFeature>(bit);
    if (!function.features.has(feature) || supports(feature)) continue;
    Failure failure =
        feature == ShaderFeature::compute
            ? fail("unsupported",
                   "`{}` needs compute, and here kernels run on the CPU, which cannot "
                   "reach a view's textures; use `shade`, or run the kernel outside the view",
                   function.name)
            : fail("unsupported", "`{}` needs {}, which this device lacks", function.name, name_of(feature));
    failure.value().place = function.place;
    return failure;
  }
  return {};
}

}  // namespace limn::features
