#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <type_traits>

// A frame is recorded in one go. These take only code that returns nothing, and so neither a future nor a coroutine.
namespace limn {

template <class Code, class... Parameters>
concept Immediate = std::invocable<Code&, Parameters...> && std::is_void_v<std::invoke_result_t<Code&, Parameters...>>;

/// Borrows code for the length of a call.
template <class... Parameters>
class Callback {
 public:
  template <class Code>
    requires(!std::same_as<Code, Callback> && Immediate<const Code, Parameters...>)
  Callback(const Code& code)
      : code_(std::addressof(code)),
        call_([](const void* own, Parameters... parameters) { (*static_cast<const Code*>(own))(parameters...); }) {}

  void operator()(Parameters... parameters) const { call_(code_, parameters...); }

 private:
  const void* code_;
  void (*call_)(const void*, Parameters...);
};

/// Keeps code to be called later.
template <class... Parameters>
class Handler {
 public:
  Handler() = default;
  template <class Code>
    requires(!std::same_as<Code, Handler> && Immediate<Code, Parameters...>)
  Handler(Code code) : code_(std::move(code)) {}

  explicit operator bool() const { return static_cast<bool>(code_); }
  /// Without code it does nothing.
  void operator()(Parameters... parameters) const {
    if (code_) code_(parameters...);
  }

 private:
  std::function<void(Parameters...)> code_;
};

}  // namespace limn
