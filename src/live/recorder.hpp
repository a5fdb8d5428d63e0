#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "engine/live_pipelines.hpp"
#include "graph/script.hpp"
#include "limn/frame.hpp"
#include "live/state.hpp"

namespace limn::live {

using graph::Script;

/// Checks the calls to the open pass and adds them to the script. As the pass closes, it declares to the graph what
/// they used.
class Recorder {
 public:
  /// The number of a pass that could not be opened. Its calls are ignored.
  static constexpr uint64_t refused_pass = ~uint64_t{0};

  explicit Recorder(Core& core) : core_(core) {}

  /// Gives the pass's number.
  uint64_t open_pass(const PassOptions& options);
  void close_pass();
  /// For the end of a frame.
  void reset();

  /// Whether that pass is open and has met no mistake. Otherwise its calls are not to be made.
  bool takes(uint64_t pass) { return pass == accepting_ || turn_away(pass); }
  /// Fails the frame in the open pass's name, if `result` is an error.
  void check(Result<> result) {
    if (!result) [[unlikely]]
      refuse(result.error());
  }

  Result<> use(const std::shared_ptr<const engine::Build>& build);
  void drop_pipeline();
  Result<> bind(BindGroupState* group);
  Result<> vertices(const std::shared_ptr<ResourceState>& buffer, uint32_t slot);
  Result<> indices(const std::shared_ptr<ResourceState>& buffer);
  void add(const Script::Command& command);

  // The next two are the path of an unbatched draw. Where one gives false, the call is to be made anew.
  /// Fills a new block as the last `set` did, if the values have the same names and types and there is room.
  bool repeat_set(uint64_t pass, Values values) {
    if (pass != accepting_ || values.size() != habit_.count || room_.end - room_.offset < habit_.stride) return false;
    std::byte* const block = room_.arena_bytes + room_.offset;
    __builtin_prefetch(block + lookahead, 1);
    if (!habit_.covers) copy_words(block, habit_.binding->contents, habit_.binding->size);
    const Habit::Copy* copy = habit_.copies.data();
    for (const Value& value : values) {
      if (value.key != copy->key) return false;
      copy_words(block + copy->offset, value.data, copy->size);
      ++copy;
    }
    Binding& binding = *habit_.binding;
    binding.contents = binding.block = block;
    binding.own_until = draws_;
    binding.offset = std::exchange(room_.offset, room_.offset + habit_.stride);
    changed_ |= habit_.change;
    return true;
  }
  /// Joins the open run, if the same has changed as before its last draw.
  bool repeat_draw(uint64_t pass, uint32_t count, uint32_t instances) {
    if (pass != accepting_ || changed_ != run_change_ || count > count_limit_ || !script_.has_room()) return false;
    script_.add_run_draw({*run_offset_, count, instances});
    changed_ = 0;
    ++draws_;
    return true;
  }
  void set_anew(Values values);
  void draw_anew(const Draw& draw);

 private:
  /// What one slot of the pipeline in use has.
  struct Binding {
    const std::byte* contents = nullptr;  ///< Of a uniform block: in the arena, or the defaults.
    std::byte* block = nullptr;           ///< The same, once it is in the arena.
    uint64_t own_until = 0;  ///< While `draws_` is this, nothing else reads the block, so it can be written.
    uint32_t offset = 0;
    uint32_t size = 0;
    rhi::Buffer arena;
    const ResourceState* resource = nullptr;
    Sampler sampler;
  };

  /// Part of the uniform arena, taken ahead.
  struct Room {
    std::byte* arena_bytes = nullptr;
    rhi::Buffer arena;
    uint32_t offset = 0;
    uint32_t end = 0;
    uint32_t next_piece = 4 << 10;
  };

  /// What the last `set` did, if it only copied values as they are into one block, and that lies in the room's arena.
  struct Habit {
    static constexpr size_t none = ~size_t{0};
    struct Copy {
      uint64_t key;
      uint32_t offset;
      uint32_t size;
    };

    size_t count = none;
    Binding* binding = nullptr;
    uint32_t stride = 0;
    uint32_t change = 0;
    bool covers = false;  ///< Whether it left none of the block's uniforms as they were.
    std::array<Copy, 16> copies{};
  };

  struct Targets {
    std::string_view label;
    std::array<graph::Texture, rhi::max_color_targets> colors;
    graph::Texture depth;
    engine::TargetLayout layout;
    DepthConvention convention = DepthConvention::none;
    graph::Load<Color> clear;
    bool clear_depth = false;
  };

  /// How far ahead to fetch the arena, which is cold: the processor's own prefetching stops at each page's end.
  static constexpr size_t lookahead = 2048;

  // What has changed since the last draw.
  static constexpr uint32_t offsets_of(uint32_t group) { return 1U << group; }
  static constexpr uint32_t resources_of(uint32_t group) { return 1U << (Group::count + group); }
  static constexpr uint32_t new_pipeline = 1U << (2 * Group::count);
  static constexpr uint32_t no_run = ~0U;

  /// Short copies of unknown length cost less this way than as calls.
  static void copy_words(std::byte* to, const void* from, size_t bytes) {
    const auto* source = static_cast<const std::byte*>(from);
    if (bytes == 16) {
      std::memcpy(to, source, 16);
    } else if (bytes == 8) {
      std::memcpy(to, source, 8);
    } else if (bytes > 16) {
      for (size_t done = 0; done < bytes - 16; done += 16) std::memcpy(to + done, source + done, 16);
      std::memcpy(to + bytes - 16, source + bytes - 16, 16);
    } else {
      for (size_t done = 0; done < bytes; done += 4) std::memcpy(to + done, source + done, 4);
    }
  }

  /// Moves the block to a copy that no draw has read.
  Result<> renew(Binding& binding, uint32_t group);

  bool turn_away(uint64_t pass);
  void refuse(Diagnostic& error);
  Result<> choose_targets(const PassOptions& options);
  Result<const engine::Build*> pipeline() const;
  /// Gives the variable if the value's bytes were copied as they are, and otherwise null.
  Result<const engine::Variable*> set_checked(const Value& value);
  Result<> draw_checked(const Draw& draw);
  graph::Version declare(const ResourceState& resource, rhi::Usage usage);
  Result<> add_group(uint32_t index);
  Result<> check_vertices() const;
  void end_run();

  // The path of a draw reads these.
  uint64_t accepting_ = 0;
  uint64_t draws_ = 1;
  uint32_t changed_ = 0;
  uint32_t run_change_ = no_run;  ///< The one change after which a draw joins the open run.
  const uint32_t* run_offset_ = nullptr;
  uint64_t count_limit_ = 0;
  std::array<std::vector<Binding>, Group::count> bindings_;
  Room room_;
  Habit habit_;
  Script script_;

  Core& core_;
  uint64_t passes_ = 0;
  uint64_t open_ = 0;
  Targets targets_;
  const engine::Build* build_ = nullptr;
  std::array<uint32_t, Group::count> script_groups_{};
  std::array<const ResourceState*, rhi::max_vertex_buffers> vertices_{};
  const ResourceState* indices_ = nullptr;

  struct Declared {
    uint64_t pass = 0;
    rhi::Usage usage = rhi::Usage::undefined;
  };
  std::vector<Declared> declared_;  ///< By the graph's resource.
  std::vector<std::pair<graph::Version, rhi::Usage>> uses_;
  std::vector<std::shared_ptr<const void>> held_;  ///< All that is pointed to above, until the frame ends.
};

}  // namespace limn::live
