#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace limn::sketch {

/// Tells a sketch's views apart from frame to frame: by the calls that led to `render`, and by how often those have
/// been made in the frame. Calls are not the same in the next version of a program, so there views go by their order at
/// first.
class ViewKeys {
 public:
  uint64_t key_for(uint64_t call_path, int32_t frame) {
    if (frame != frame_) start(frame);
    Call& call = calls_[call_path];
    if (call.round != round_) call = {std::move(call.keys), round_};
    if (call.made == call.keys.size())
      call.keys.push_back(shown_.size() < inherited_.size() ? inherited_[shown_.size()] : ++last_key_);
    return shown_.emplace_back(call.keys[call.made++]);
  }

  /// For when another version of the program takes over, in this frame.
  void hand_over(int32_t frame) {
    std::vector<uint64_t> last = std::move(shown_);
    start(frame);
    inherited_ = std::move(last);
    calls_.clear();
  }

 private:
  struct Call {
    std::vector<uint64_t> keys;
    uint64_t round = 0;
    size_t made = 0;  ///< In that round.
  };

  void start(int32_t frame) {
    frame_ = frame;
    ++round_;
    shown_.clear();
    inherited_.clear();
  }

  std::unordered_map<uint64_t, Call> calls_;
  std::vector<uint64_t> shown_;  ///< In this frame, in order.
  std::vector<uint64_t> inherited_;
  int32_t frame_ = 0;
  uint64_t round_ = 1;
  uint64_t last_key_ = 0;
};

}  // namespace limn::sketch
