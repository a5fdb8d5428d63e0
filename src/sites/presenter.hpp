#pragma once

#include "sites/script.hpp"
#include "sites/store.hpp"

namespace limn::sites {

/// Runs `std/present.limn`, which draws a program's textures into targets that are no program's.
class Presenter {
 public:
  Presenter(Executor& executor, Store& store, graph::Graph& graph);

  /// Gives the target as a stand-in. Without `keep_alpha` the picture is laid over the background, which is linear.
  Result<Ref> present(graph::Texture target, bool keep_alpha, std::array<float, 3> background = {});
  Result<> fill_samples(Ref source, graph::Texture target);

 private:
  Result<> call(std::string_view name, std::initializer_list<Word> arguments);

  Executor& executor_;
  Store& store_;
  graph::Graph& graph_;
  Script script_;
  Ref surface_ = store_.make_stand_in();
  Ref samples_ = store_.make_stand_in();
};

}  // namespace limn::sites
