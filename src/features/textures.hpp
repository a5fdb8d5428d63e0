#pragma once

#include <vector>

#include "blueprint/features.hpp"
#include "limn/values.hpp"
#include "sites/executor.hpp"
#include "sites/store.hpp"

namespace limn::features {

/// Passes textures between a program and a renderer that record into one graph.
class Textures {
 public:
  explicit Textures(sites::Executor& executor) : executor_(executor), store_(executor.store()) {}
  ~Textures();
  Textures(const Textures&) = delete;
  Textures& operator=(const Textures&) = delete;

  /// A `Texture` that stands for `texture`, and the same one if it has been lent already.
  Result<Ref> lend(graph::Texture texture, bool is_transient = false);
  size_t loans() const { return loans_; }
  /// Declares all that sites have done, and ends the loans that came after so many.
  void end_loans(size_t kept);

  /// For the renderer to read.
  Result<graph::Texture> contents(Ref ref);
  /// For the renderer to draw into. With `replaces`, what it holds is of no account.
  Result<graph::Texture> target(Ref ref, bool replaces);
  /// Words by name, until the graph's frame ends. A texture that is none, or whose loan has ended, is left out.
  Values values(std::span<const NamedValue> names, std::span<const Word> words);

 private:
  Result<sites::Texture*> find(Ref ref);

  sites::Executor& executor_;
  sites::Store& store_;
  std::vector<Ref> stand_ins_;  ///< Those that are lent come first.
  size_t loans_ = 0;
  std::vector<Value> values_;
};

}  // namespace limn::features
