#include "rhi/vulkan/push_constants.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>

namespace limn::rhi::vulkan {
namespace {

constexpr size_t header_words = 5;
constexpr size_t bound_word = 3;

using Instruction = std::span<const uint32_t>;

spv::Op op_of(Instruction instruction) { return static_cast<spv::Op>(instruction[0] & spv::OpCodeMask); }

/// Empty if the words do not end with an instruction.
std::vector<Instruction> split(std::span<const uint32_t> words) {
  std::vector<Instruction> instructions;
  while (!words.empty()) {
    const uint32_t count = words[0] >> spv::WordCountShift;
    if (count == 0 || count > words.size()) return {};
    instructions.push_back(words.first(count));
    words = words.subspan(count);
  }
  return instructions;
}

/// Whether it is `type result = op base indices...`.
bool derives_pointer(Instruction code) {
  const spv::Op op = op_of(code);
  return code.size() >= 4 && (op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain || op == spv::OpCopyObject);
}
bool is_variable(Instruction code) { return code.size() >= 4 && op_of(code) == spv::OpVariable; }
bool decorates(Instruction code, spv::Decoration decoration) {
  return code.size() == 4 && op_of(code) == spv::OpDecorate && code[2] == decoration;
}

struct Block {
  std::set<uint32_t> pointers;         ///< The variable, and all that points into it.
  std::map<uint32_t, uint32_t> twins;  ///< From the type of each such pointer to a new one, for push constants.
};

std::optional<Block> find_block(std::span<const Instruction> module, uint32_t group, uint32_t& next_id) {
  Block block;
  std::set<uint32_t> constants;
  for (const Instruction code : module) {
    const spv::Op op = op_of(code);
    // 16-bit push constants are a feature of their own.
    if (op == spv::OpCapability && code.back() == spv::CapabilityUniformAndStorageBuffer16BitAccess) return {};
    if (is_variable(code) && code[3] == spv::StorageClassPushConstant) return {};
    if (decorates(code, spv::DecorationDescriptorSet) && code[3] == group) block.pointers.insert(code[1]);
    if ((op == spv::OpConstant || op == spv::OpConstantNull) && code.size() >= 3) constants.insert(code[2]);
    if (derives_pointer(code) && block.pointers.contains(code[3])) {
      if (!std::ranges::all_of(code.subspan(4), [&](uint32_t index) { return constants.contains(index); })) return {};
      block.pointers.insert(code[2]);
    }
    const bool points = (is_variable(code) || derives_pointer(code)) && block.pointers.contains(code[2]);
    if (points && block.twins.emplace(code[1], next_id).second) ++next_id;
  }
  return block;
}

}  // namespace

std::optional<std::vector<uint32_t>> with_push_constants(std::span<const uint32_t> spirv, uint32_t group) {
  const std::vector<Instruction> module = split(spirv.subspan(header_words));
  std::vector<uint32_t> words(spirv.begin(), spirv.begin() + header_words);
  const std::optional<Block> block = find_block(module, group, words[bound_word]);
  if (!block || module.empty()) return {};

  for (const Instruction code : module) {
    const bool binds = decorates(code, spv::DecorationDescriptorSet) || decorates(code, spv::DecorationBinding);
    if (binds && block->pointers.contains(code[1])) continue;
    const auto copy = words.insert(words.end(), code.begin(), code.end());
    if ((is_variable(code) || derives_pointer(code)) && block->pointers.contains(code[2])) {
      copy[1] = block->twins.at(code[1]);
      if (is_variable(code)) copy[3] = spv::StorageClassPushConstant;
    } else if (op_of(code) == spv::OpTypePointer && code.size() == 4 && block->twins.contains(code[1])) {
      words.insert(words.end(), {code[0], block->twins.at(code[1]), spv::StorageClassPushConstant, code[3]});
    }
  }
  return words;
}

}  // namespace limn::rhi::vulkan
