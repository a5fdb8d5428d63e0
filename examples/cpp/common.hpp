#pragma once

#include <stb_image_write.h>

#include <cstdlib>
#include <limn/limn.hpp>

/// The value of a result. An error is printed, and ends the program.
template <class T>
T must(limn::Result<T> result) {
  if (!result) {
    limn::print_diagnostic(result.error());
    std::exit(EXIT_FAILURE);
  }
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

inline bool write_png(const char* path, const limn::Engine& engine, const limn::Texture& picture) {
  const std::vector<std::byte> pixels = must(engine.read(picture));
  return stbi_write_png(path, static_cast<int>(picture.width()), static_cast<int>(picture.height()), 4, pixels.data(),
                        0) != 0;
}

/// An edit can change what the shaders take, and frames then fail until another changes it back. This says so once.
class ErrorLog {
 public:
  void note(const limn::Result<>& frame) {
    if (!frame && frame.error().message != last_) limn::print_diagnostic(frame.error());
    last_ = frame ? "" : frame.error().message;
  }

 private:
  std::string last_;
};
