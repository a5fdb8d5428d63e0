#include "app/media/av.hpp"

#include <dlfcn.h>

#include "base/fail.hpp"

namespace limn::app {

const Result<const Av*>& load_av() {
  // It is never unloaded: its errors' ids are literals in it.
  static const auto loaded = []() -> Result<const Av*> {
    void* module = dlopen("$ORIGIN/limn-av.so", RTLD_LAZY | RTLD_LOCAL);
    void* start = module ? dlsym(module, "limn_start_av") : nullptr;
    if (start) return reinterpret_cast<const Av* (*)()>(start)();
    return fail_system("no-libav", "video and sound need limn-av.so beside the program, and FFmpeg's libraries ({})",
                       dlerror());
  }();
  return loaded;
}

}  // namespace limn::app
