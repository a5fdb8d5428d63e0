#pragma once

#include <map>
#include <optional>

#include "compiler/passes/gpu_texts.hpp"
#include "compiler/passes/site_inputs.hpp"

namespace limn::passes {

/// Emits the code by which one site writes to the buffer of `blueprint/reports.hpp`, and collects its messages. A site
/// that asks for none of it gets no binding and no code.
class SiteReports {
 public:
  SiteReports(ir::Module& module, const ir::Site& site, SiteInputs& inputs, const SourceMap& sources)
      : module_(module), site_(site), inputs_(inputs), sources_(sources), texts_(inputs.paths()) {}

  GpuTexts& texts() { return texts_; }

  /// For a `print`, or for an `assert` that has failed.
  Result<> write(const Cursor& at, MessageKind kind, PathId string, Span place);

  /// Whether a stage can report after all its own bindings have been made. If so, it has the buffer from now on.
  bool make_room(ir::Shader& shader, ShaderStage stage);
  /// For a loop that is given up after `turns`, which is above zero.
  void write_loop(const Cursor& at, ir::ValueId turns, Span place, std::string_view text);
  /// Whether any invocation has given one up.
  ir::ValueId any_loop_given_up(const Cursor& at);

  /// Comes last, but before a `parallel for` is given its stage.
  std::optional<Reporting> finish(ir::Shader& shader);

 private:
  /// The private variables of the stage that prints or asserts.
  struct Invocation {
    uint32_t order;
    uint32_t has_failed;
  };

  bool bind(ir::Shader& shader, ShaderStage stage);
  PathId reports_part(uint32_t index);
  std::optional<ir::ValueId> uniform(const Cursor& at, PathId path);
  std::string formatter(ir::TypeRef type, ir::FunctionId append);
  Result<> describe(const Cursor& at, const GpuTexts::Piece& piece, Message& message, std::vector<ir::ValueId>& values);
  ir::ValueId order_of(const Cursor& at, ir::Entry& entry) const;

  ir::ValueId word(const Cursor& at, ir::ValueId index) const;
  ir::ValueId change(const Cursor& at, ir::Native how, uint32_t index, ir::ValueId operand) const;
  void record(const Cursor& at, size_t message, ir::ValueId order, std::vector<ir::ValueId> values);
  void record_if_first(const Cursor& at, size_t message, ir::ValueId order, std::vector<ir::ValueId> values);

  ir::Module& module_;
  const ir::Site& site_;
  SiteInputs& inputs_;
  const SourceMap& sources_;
  GpuTexts texts_;
  std::vector<Message> messages_;
  std::map<uint32_t, size_t> message_of_loop_;  ///< By where it starts in the source.
  PathId reports_ = 0;
  std::optional<uint32_t> buffer_;
  std::optional<Invocation> invocation_;
};

}  // namespace limn::passes
