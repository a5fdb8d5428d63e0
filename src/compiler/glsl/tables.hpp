#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

/// glslang writes constants in time that grows with the square of their number, and some shaders hold a whole picture.
/// So a long array of plain numbers goes around it. glslang gets one of the same type, whose first element says which
/// table it stands for.
namespace limn::glsl {

struct Tokens;

/// The bits of each number, in order.
using Table = std::vector<uint32_t>;

/// That first element is this and the table's index. A float holds the sum exactly.
inline constexpr uint32_t first_table_mark = 0x7AB1E0;
inline constexpr size_t most_tokens_in_a_constant = 2000;

/// Those that are longer than that. They must be variables by now, so that glslang does not look at their elements.
void take_tables(Tokens& tokens);

}  // namespace limn::glsl
