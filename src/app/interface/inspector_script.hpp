#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "sites/script.hpp"

namespace limn::app {

/// Runs `std/inspector.limn`, and keeps its textures.
class InspectorScript {
 public:
  explicit InspectorScript(sites::Executor& executor);
  InspectorScript(const InspectorScript&) = delete;
  InspectorScript& operator=(const InspectorScript&) = delete;
  ~InspectorScript();

  sites::Executor& executor() const { return executor_; }
  /// Makes `texture` one of this size and format, unless it is.
  Result<> keep_texture(Ref& texture, rhi::Extent size, TextureFormat format);

  // The arguments and the answer have the words of the function's.

  template <class... Arguments>
  Result<> call(std::string_view name, const Arguments&... arguments) {
    return run(name, pack(arguments...), {});
  }

  template <class Answer, class... Arguments>
  Result<Answer> ask(std::string_view name, const Arguments&... arguments) {
    std::array<Word, words_of<Answer>> answer{};
    return run(name, pack(arguments...), answer).map([&] { return std::bit_cast<Answer>(answer); });
  }

 private:
  template <class... Arguments>
  static auto pack(const Arguments&... arguments) {
    constexpr size_t bytes = (sizeof(Arguments) + ...);
    std::array<Word, bytes / sizeof(Word)> words{};
    auto* next = reinterpret_cast<std::byte*>(words.data());
    ((std::memcpy(next, &arguments, sizeof arguments), next += sizeof arguments), ...);
    return words;
  }

  Result<> run(std::string_view name, std::span<const Word> arguments, std::span<Word> answer);

  sites::Executor& executor_;
  sites::Script script_;
  std::vector<Ref> pinned_;
};

}  // namespace limn::app
