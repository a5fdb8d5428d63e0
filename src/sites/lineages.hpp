#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "blueprint/blueprint.hpp"

namespace limn::sites {

/// The results that one `sum`, or the like, gives frame after frame. Each is a new buffer, and starts out showing what
/// the last to be read back held.
struct Lineage {
  uint64_t source = 0;         ///< The serial of the buffer that it was last worked out from.
  bool source_is_new = false;  ///< That buffer was made in the same frame.
  std::vector<Word> latest;
  bool is_read = false;
};

/// Finds the lineage that each call of one program continues.
class Lineages {
 public:
  /// `path` stands for the calls that led here. Its turns in one frame are told apart by their sources, or by their
  /// order if those are made anew each time.
  std::shared_ptr<Lineage> find(uint64_t path, uint64_t frame, uint64_t source, bool source_is_new);

 private:
  struct Turns {
    std::vector<std::shared_ptr<Lineage>> all;  ///< The last to be used come first, in their order.
    size_t used = 0;
    uint64_t frame = 0;
  };

  std::unordered_map<uint64_t, Turns> by_path_;
};

}  // namespace limn::sites
