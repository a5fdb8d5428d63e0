#pragma once

#include <functional>
#include <vector>

#include "graph/graph.hpp"
#include "sites/request.hpp"
#include "sites/site.hpp"

namespace limn::sites {

/// Turns sites, clears and the CPU's writes into passes, in the order given. A pass stays open for as long as sites
/// draw into the same targets. Within it, a batch is a run of draws that differ only in their uniforms and counts.
class Recorder {
 public:
  /// Draws `source` into every sample of `target`.
  using SampleFiller = std::function<Result<>(Ref source, graph::Texture target)>;

  Recorder(graph::Graph& graph, Store& store, SampleFiller fill_samples);

  Result<> record(Site& site, const Word* arguments) {
    if (&site == run_.site && extend_run(site, arguments)) [[likely]] {
      return {};
    }
    return begin_run(site, arguments);
  }
  /// Must follow anything that could change what a site's references mean.
  void end_run() { run_.site = nullptr; }

  void clear(Texture& texture, const Color& color);
  void write(Texture& texture, uint32_t x, uint32_t y, const Color& color);
  /// The texture with all that has been recorded for it.
  graph::Texture contents(Texture& texture);

  /// Declares all that has been recorded.
  void flush();
  void close_pass();
  /// For when the graph's frame has ended.
  void reset();
  size_t draws() const { return draws_.size(); }

 private:
  struct Run {
    const Site* site = nullptr;
    rhi::Buffer arena;
    uint32_t mesh_count = 0;  ///< Zero if the count is an argument.
  };

  struct Batch {
    const Blueprint* blueprint;
    engine::ShaderId shader;
    Blend blend;
    rhi::Buffer arena;
    graph::Buffer vertices;
    graph::Buffer indices;
    size_t first_input;
    size_t first_draw;
    graph::BoundProgram program;
    graph::Geometry geometry;
  };

  struct Attachment {
    Texture* texture;
    graph::Texture color;
    graph::Load<Color> load;
    graph::Texture resolved;
  };

  struct OpenPass {
    uint64_t number = 1;
    std::vector<Attachment> attachments;  ///< Empty if no pass is open.
    uint32_t samples = 1;
    graph::Texture depth;
    graph::Load<float> depth_load;
    std::vector<std::pair<graph::Version, rhi::Usage>> reads;
    size_t first_batch = 0;
  };

  struct BatchRange {
    size_t first = 0;
    size_t end = 0;
  };

  Result<rhi::Slice> allocate_block(const UniformBlock& block) {
    return block.size == 0 ? rhi::Slice() : uniforms_.allocate(block.size);
  }

  bool extend_run(const Site& site, const Word* arguments) {
    for (const Site::Key& key : site.keys) {
      if (arguments[key.position] != key.value) return false;
    }
    const uint32_t count = run_.mesh_count != 0 ? run_.mesh_count : arguments[SiteArguments::geometry];
    const uint32_t instances = arguments[SiteArguments::instances];
    if (static_cast<int32_t>(count) <= 0 || static_cast<int32_t>(instances) <= 0) return false;

    const UniformBlock& block = site.blueprint->uniforms;
    const Result<rhi::Slice> slice = allocate_block(block);
    if (!slice || slice->buffer != run_.arena) return false;
    pack(block, arguments, slice->data);
    draws_.push_back({slice->offset, count, instances});
    return true;
  }

  Result<> begin_run(Site& site, const Word* arguments);
  bool joins_open_pass(const Blueprint& blueprint, const Request& request) const;
  Result<> ready_targets(const DrawState& draw, const Request& request, const Word* arguments);
  void gather_inputs(const Blueprint& blueprint, const Word* arguments);
  void step_generation(const DrawState& draw, const Request& request);
  void open_pass(uint32_t samples, const Request& request);
  void attach_depth(const DrawState& draw, Texture& target);
  void declare_reads(const Blueprint& blueprint, const Word* arguments, size_t first_input, Mesh* mesh);
  void close_pass_using(const Texture& texture);
  void forget_pass();

  std::span<const graph::Input> inputs_of(const Batch& batch) const;
  Result<BatchRange> prepare(graph::Preparer& preparer, BatchRange range);
  void execute(graph::RasterCommands& commands, BatchRange range) const;

  Run run_;
  rhi::Ring& uniforms_;
  std::vector<rhi::RunDraw> draws_;
  graph::Graph& graph_;
  Store& store_;
  SampleFiller fill_samples_;
  OpenPass pass_;
  std::vector<Batch> batches_;
  std::vector<graph::Input> inputs_;
};

}  // namespace limn::sites
