#pragma once

namespace limn {

#ifdef __EMSCRIPTEN__
inline constexpr bool in_browser = true;
#else
inline constexpr bool in_browser = false;
#endif

/// Which backends a program can open, each with the writer of its shading language.
struct Parts {
  bool vulkan = false;
  bool gles = false;
  bool webgpu = false;
  bool null = false;
};

/// All are set, unless the program defines this itself. A browser's core does, so that the linker drops the others.
extern const Parts parts;

}  // namespace limn
