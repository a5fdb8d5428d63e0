#pragma once

#include <map>
#include <vector>

#include "features/calls.hpp"
#include "limn/picture.hpp"
#include "limn/values.hpp"
#include "sites/executor.hpp"
#include "sites/store.hpp"

namespace limn::features {

/// Passes textures between a program and a renderer that record into one graph.
class Textures {
 public:
  explicit Textures(sites::Executor& executor) : executor_(executor), store_(executor.store()) {}
  Textures(const Textures&) = delete;
  Textures& operator=(const Textures&) = delete;

  /// A `Texture` that stands for `texture`, and the same one if it has been lent already.
  Result<Ref> lend(graph::Texture texture, bool is_transient = false);
  size_t loans() const { return stand_ins_.size(); }
  /// Declares all that sites have done, and ends the loans that came after so many.
  void end_loans(size_t kept);

  /// For the renderer to read.
  Result<graph::Texture> contents(Ref ref);
  /// For the renderer to draw into. With `replaces`, what it holds is of no account.
  Result<graph::Texture> target(Ref ref, bool replaces);

  // Words by name, until the graph's frame ends. A texture whose loan has ended is an error for whatever reads it.
  Values arguments(const Call& call);
  /// A texture that is none is left out, since the renderer or a material may give it.
  Values variables(std::span<const NamedValue> names, std::span<const Word> words) { return values(names, words, {}); }

 private:
  Result<sites::Texture*> find(Ref ref);
  /// `function` is empty unless they are its parameters.
  Values values(std::span<const NamedValue> names, std::span<const Word> words, std::string_view function);
  const Picture& refusal(const NamedValue& value, std::string_view function, bool is_expired);

  sites::Executor& executor_;
  sites::Store& store_;
  std::vector<Ref> stand_ins_;
  std::map<std::pair<const NamedValue*, bool>, Picture> refusals_;
  std::vector<Value> values_;
};

}  // namespace limn::features
