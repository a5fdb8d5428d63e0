#pragma once

#include <optional>
#include <vector>

#include "graph/passes.hpp"
#include "sites/texels.hpp"

namespace limn::sites {

/// What the CPU knows of a texture: its own clears and writes, over the latest snapshot of what the GPU wrote.
/// It holds no pixels of its own until the CPU writes one or a snapshot arrives. Layers lie one below the other.
/// Once a site has run, a texel that the CPU wrote shows the snapshot again only if sites were seen to take it over.
class Mirror {
 public:
  /// Orders what happens to one texture. A snapshot holds all that happened before its time.
  using Time = uint64_t;

  Mirror() = default;
  /// It starts as `source` or, without one, as `blank`, which is also what a resize adds.
  Mirror(const engine::Shape& shape, const Color& blank, engine::SharedBytes source);

  Color read(uint32_t x, uint32_t y) const;
  /// Whether the GPU has written nothing that this does not show.
  bool is_known() const { return staged_.cleared || staged_.drawn < known_; }
  /// All that `read` gives, as texels in tight rows.
  void copy_to(std::span<std::byte> texels) const;
  void write(uint32_t x, uint32_t y, const Color& color);
  void clear(const Color& color);
  /// A site draws into the texture. The CPU's writes have been taken.
  void note_draw();

  bool has_writes() const { return taken_ < journal_.size(); }
  /// The texels that the CPU has written since the last call, and no others, copied into `arena`.
  std::span<const graph::Patch> take_writes(Arena& arena);

  /// Whether the GPU has written what no snapshot, finished or not, will show.
  bool wants_snapshot() const { return !staged_.cleared && staged_.drawn >= std::max(staged_.requested, known_); }
  /// The time of a snapshot of all that has been recorded.
  Time begin_snapshot() { return staged_.requested = ++now_; }
  /// The time of a snapshot of what has been committed.
  Time committed_time() const { return opened_; }
  /// Only for a mirror with nothing staged. It may trade buffers with `pixels`.
  void receive(Time time, std::vector<std::byte>& pixels);

  /// All that has been committed must be readable from now on.
  void note_sync() { due_ = committed_.drawn; }
  bool owes_snapshot() const { return !staged_.cleared && due_ >= known_; }

  /// Only for a mirror with nothing staged and no snapshot under way.
  void resize(rhi::Extent size);
  void commit();
  void roll_back();

 private:
  using Texel = std::array<std::byte, max_texel_bytes>;

  /// One colour in place of each texel that was not written since.
  struct Fill {
    Color color;
    Time time;
    rhi::Extent size;  ///< Beyond it lies what resizes have added.
  };
  struct State {
    std::optional<Fill> base;     ///< Stands in for a snapshot.
    std::optional<Fill> cleared;  ///< A clear that no site has drawn over.
    Time drawn = 0;
    Time requested = 0;
  };
  /// How to undo a write.
  struct Entry {
    uint32_t texel;
    Time stamp;
    Texel bytes;
  };

  /// A write that the device has got.
  struct Sent {
    uint32_t texel;
    Time time;
    Texel bytes;
  };

  void remember_writes();
  void learn(Time time, std::span<const std::byte> snapshot);
  bool is_taken_over(size_t texel) const { return !taken_over_.empty() && taken_over_[texel]; }
  Color quantized(const Color& color) const;
  size_t texel_bytes() const { return format_info(shape_.format).bytes; }

  engine::Shape shape_;
  Color blank_{};
  engine::SharedBytes source_;
  std::vector<std::byte> pixels_;
  std::vector<Time> stamps_;  ///< When the CPU last wrote each texel. Empty until it writes one.
  std::vector<Entry> journal_;
  std::vector<uint32_t> order_;
  std::vector<Sent> sent_;  ///< Oldest first: those that a snapshot under way will show the fate of.
  std::vector<bool> taken_over_;
  size_t taken_ = 0;  ///< The entries before this need no upload.
  State staged_;
  State committed_;
  Time now_ = 1;
  Time opened_ = 1;
  Time known_ = 1;  ///< What the GPU wrote before this time shows, or no longer matters.
  Time due_ = 0;
  bool has_snapshot_ = false;
};

}  // namespace limn::sites
