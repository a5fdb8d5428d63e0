#pragma once

#include <functional>
#include <vector>

#include "base/succeed.hpp"
#include "graph/graph.hpp"
#include "sites/copier.hpp"
#include "sites/draw_list.hpp"
#include "sites/request.hpp"

namespace limn::sites {

/// Turns sites, clears and the CPU's writes into passes, in the order given. A pass stays open for as long as sites
/// draw into the same targets. Within it, a site is checked and prepared once for each choice of resources: a *setup*.
/// A *run* is a row of draws with one setup.
class Recorder {
 public:
  /// Draws `source` into every sample of `target`.
  using SampleFiller = std::function<Result<>(Ref source, graph::Texture target)>;

  Recorder(graph::Graph& graph, Store& store, CodeTargets targets, SampleFiller fill_samples);

  /// `frame` has the registers of the site's call.
  Result<> record(Site& site, const Word* frame) {
    if (&site == run_site_ && same_keys(site, frame) && add_draw(site, frame)) [[likely]] {
      return succeed();
    }
    return begin_run(site, frame);
  }
  /// Must follow anything that could change what a site's address or its references mean.
  void forget_setups() {
    run_site_ = nullptr;
    first_known_setup_ = setups_.size();
  }

  void clear(Texture& texture, const Color& color);
  void write(Texture& texture, Position at, const Color& color);
  void make_mips(Texture& texture);
  /// The faces have the side and the format of the cube.
  void copy_faces(Texture& cube, const std::array<Texture*, 6>& faces);
  /// The texture with all that has been recorded for it.
  graph::Texture contents(Texture& texture);
  /// For a pass of another's, which is about to draw into it. With `replaces`, what it holds is of no account.
  graph::Texture target(Texture& texture, bool replaces);
  graph::Version contents(Buffer& buffer);
  /// What a site reads through the binding.
  graph::Input input(const Binding& binding, const Word* arguments);
  Copier& copier() { return copier_; }
  /// Must come before the CPU changes the buffer.
  Buffer& touch(Buffer& buffer) {
    if (buffer.last_pass == pass_.number) close_pass();
    return store_.buffers().touch(buffer);
  }

  /// Declares all that has been recorded.
  void flush();
  void close_pass();
  /// For when the graph's frame has ended.
  void reset();
  size_t draws() const { return draws_.size(); }

  /// Sees each site of a sketch's program, with its arguments, before it is checked. It may run a script of its own.
  std::function<Result<>(const Blueprint&, const Word* arguments)> observer;

 private:
  struct Setup {
    const Site* site;  ///< Only to compare: it may be gone before the pass runs.
    const Blueprint* blueprint;
    engine::ShaderId shader;
    Blend blend;
    rhi::Buffer arena;
    size_t first_key;
    size_t first_input;
    uint32_t mesh_count = 0;  ///< Zero if the count is an argument.
    graph::Buffer vertices;
    graph::Buffer indices;
    graph::Buffer counts;  ///< If the GPU gives them. The setup then has one draw.
    graph::Indirect indirect;
    graph::BoundProgram program;
    graph::Geometry geometry;
  };

  struct Run {
    size_t setup;
    size_t first_draw;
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
    size_t first_setup = 0;
    size_t first_run = 0;
  };

  struct Range {
    size_t first = 0;
    size_t end = 0;
  };

  static bool same_keys(const Site& site, const Word* frame) {
    for (const Site::Key& key : site.keys) {
      if (frame[key.position] != key.value) return false;
    }
    return true;
  }

  /// Adds to the current run, unless the counts need a second look or there is no room.
  [[gnu::always_inline]] bool add_draw(const Site& site, const Word* frame) {
    const uint32_t count = run_mesh_count_ != 0 ? run_mesh_count_ : frame[site.count_register];
    const uint32_t instances = frame[site.instances_register];
    if (static_cast<int32_t>(count) <= 0 || static_cast<int32_t>(instances) <= 0 || !draws_.has_room(site))
      return false;
    draws_.add(site, frame, count, instances);
    return true;
  }

  graph::Texture shared_contents(const Texture& texture);
  void blank_if_unwritten(Texture& lent);
  graph::Texture lent_contents(Texture& texture);
  Result<> begin_run(Site& site, const Word* frame);
  size_t& recent_setup(const Site& site, const Word* frame);
  bool matches(size_t setup, const Site& site, const Word* frame) const;
  void use_setup(size_t setup, Site& site, const Word* frame);
  Result<> add_setup(Site& site, const Word* frame, const Request& request);
  bool joins_open_pass(const Blueprint& blueprint, const Request& request) const;
  Result<> ready_targets(const DrawState& draw, const Request& request, const Word* arguments);
  void step_generation(const DrawState& draw, const Request& request);
  void open_pass(uint32_t samples, const Request& request);
  void attach_depth(const DrawState& draw, Texture& target);
  void declare_inputs(const Setup& setup, const Word* arguments);
  void declare_mesh(Mesh& mesh);
  void close_pass_using(const Texture& texture);
  void forget_pass();

  std::span<const graph::Input> inputs_of(const Setup& setup) const;
  Result<> prepare(graph::Preparer& preparer, Range setups);
  void execute(graph::RasterCommands& commands, Range runs) const;

  const Site* run_site_ = nullptr;
  uint32_t run_mesh_count_ = 0;
  DrawList draws_;
  graph::Graph& graph_;
  Store& store_;
  Copier copier_;
  SampleFiller fill_samples_;
  OpenPass pass_;
  std::vector<Setup> setups_;
  std::vector<Run> runs_;
  std::vector<Word> keys_;
  std::vector<graph::Input> inputs_;
  size_t first_known_setup_ = 0;              ///< Those before it cannot be used again.
  std::array<size_t, 1024> recent_setups_{};  ///< By hash. An entry is only a hint.
};

}  // namespace limn::sites
