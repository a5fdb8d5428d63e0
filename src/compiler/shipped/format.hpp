#pragma once

#include <string_view>

/// A build without the GLSL front end gets each file in another language already translated, under that file's own
/// path. Of a `.vert` and its `.frag`, the first stands for both. After the signature, such a file holds:
///
///     list of (id, is a warning, message, place, list of (message, place))    the diagnostics
///     list of (name, text)                                                    the author's files, for excerpts
///     list of (file from 1 or else 0, line)                                   each line's origin; none after an error
///     name, text                                                              the Limn source
///
/// A number is decimal and ends in a space. A text is its size and then its bytes, and a list its length and then its
/// items. A place is (file, line, column, length, excerpt).
namespace limn::shipped {

inline constexpr std::string_view signature = "Limn translation 1\n";

}  // namespace limn::shipped
