# Writes OUTPUT, a C++ file that holds the file FONT.
file(READ ${FONT} digits HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
file(WRITE ${OUTPUT} "#include \"sketch/font.hpp\"

std::span<const unsigned char> limn::sketch::font_file() {
  static constexpr unsigned char bytes[] = \"${escaped}\";
  return {bytes, sizeof bytes - 1};
}
")
