#pragma once

#include <string>
#include <string_view>

#include "compiler/back/text_names.hpp"

/// The names that generated code takes from JavaScript and from the core.
namespace limn::back::js {

/// The members of `Runtime` in `web/src/js/module.ts`.
inline constexpr std::string_view runtime_names = "env host makeSite checkTime floats words resources results";
/// What `web/src/js/language.ts` exports.
inline constexpr std::string_view language_names =
    "packLanes unpackLanes newLanes copyLanes zeroLanes newBox newList lengthOf growList resizeList checkIndex "
    "checkItem checkBox stopWith newText appendText showFloat showHalf showDouble f16 i32 u32 lesserOf largerOf "
    "roundToEven smoothStep timesPower exponentOf countOnes reverseBits floatBits bitsFloat doubleBits bitsDouble";

const Vocabulary& vocabulary();

/// Those of `names` that the code may use, as a list in rows. Empty if there are none.
std::string used_names(std::string_view names, std::string_view code);

}  // namespace limn::back::js
