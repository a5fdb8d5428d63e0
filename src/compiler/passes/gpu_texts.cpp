#include "compiler/passes/gpu_texts.hpp"

namespace limn::passes {
namespace {

using namespace ir;

/// Enough for any message that fits in a record, with words between its values.
constexpr size_t max_pieces = size_t{4} * ReportRecord::max_value_words;

uint32_t hold(const Cursor& at, ValueId value) {
  const uint32_t variable = at.add_private("shown", at.build.type_of(value));
  at.build.store(at.global(variable), value);
  return variable;
}

}  // namespace

PathId GpuTexts::add(std::vector<Piece> pieces) {
  texts_.push_back(std::move(pieces));
  return paths_->intern(
      {.op = Op::output, .immediate = static_cast<uint32_t>(texts_.size() - 1), .type = simple_type(TypeKind::string)},
      {});
}

std::vector<GpuTexts::Piece> GpuTexts::pieces(PathId string) const {
  const HostPath& path = (*paths_)[string];
  return is_text(path) ? texts_[path.immediate] : std::vector<Piece>{{string}};
}

std::optional<PathId> GpuTexts::join(PathId first, PathId second) {
  std::vector<Piece> all = pieces(first);
  const std::vector<Piece> rest = pieces(second);
  if (all.size() + rest.size() > max_pieces) return std::nullopt;
  all.insert(all.end(), rest.begin(), rest.end());
  return add(std::move(all));
}

PathId GpuTexts::of_value(const Cursor& at, ValueId value, FunctionId append) {
  return add({{.variable = hold(at, value), .append = append}});
}

PathId GpuTexts::keep(const Cursor& at, PathId text) {
  std::vector<Piece> kept = pieces(text);
  for (Piece& piece : kept) {
    if (piece.string == 0) piece.variable = hold(at, at.build.load(at.global(piece.variable)));
  }
  return add(std::move(kept));
}

}  // namespace limn::passes
