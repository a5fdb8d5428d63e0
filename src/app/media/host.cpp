#include "app/media/host.hpp"

#include "app/media/sources.hpp"
#include "base/check.hpp"

namespace limn::app {

std::unique_ptr<sketch::MediaSource> NativeMedia::open(const sketch::MediaRequest& request) {
  switch (request.kind) {
    case sketch::MediaKind::video: return play_video(request);
    case sketch::MediaKind::sound: return play_sound(request, options_.audible);
    case sketch::MediaKind::camera:
      return watch_camera({options_.cameras.driver, options_.cameras.device + std::to_string(request.device)});
    case sketch::MediaKind::microphone: return listen_to_microphone();
  }
  LIMN_UNREACHABLE();
}

}  // namespace limn::app
