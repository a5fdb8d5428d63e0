#pragma once

#include <map>

#include "sites/kernel_request.hpp"
#include "sites/recorder.hpp"

namespace limn::sites {

/// Turns each `parallel for` or `dispatch` into a compute pass, after those that ready its resources.
class GpuKernels {
 public:
  GpuKernels(graph::Graph& graph, Store& store, Recorder& recorder, std::optional<uint32_t> forced_workgroup)
      : graph_(graph), store_(store), recorder_(recorder), forced_workgroup_(forced_workgroup) {}

  /// `frame` has the registers of the site's call.
  Result<> record(const Site& site, const Word* frame, const KernelRequest& request);
  /// It lasts as long as this does.
  const KernelOrigin& origin_of(const Blueprint& blueprint, const Place& caller);

 private:
  struct Output {
    graph::Version resource;
    graph::Mode mode = graph::Mode::modify;
    Texture* converted_to = nullptr;  ///< If the resource only stands in for it.
  };

  Result<WorkgroupShape> workgroup_for(const KernelRequest& request) const;
  Output buffer_output(const KernelRequest& request, const Binding& binding, bool flips);
  Output texture_output(const KernelRequest& request, const Binding& binding, bool flips);
  std::string_view describe_choices(const KernelRequest& request, WorkgroupShape workgroup);

  graph::Graph& graph_;
  Store& store_;
  Recorder& recorder_;
  std::optional<uint32_t> forced_workgroup_;
  std::map<std::string, KernelOrigin> origins_;  ///< By label.
  std::vector<Output> outputs_;                  ///< By binding.
};

}  // namespace limn::sites
