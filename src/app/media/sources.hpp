#pragma once

#include "app/media/av.hpp"

namespace limn::app {

using Source = std::unique_ptr<sketch::MediaSource>;

Source play_video(sketch::MediaRequest file);
Source watch_camera(CameraName camera);
Source play_sound(const sketch::MediaRequest& file, bool audible);
Source listen_to_microphone();

}  // namespace limn::app
