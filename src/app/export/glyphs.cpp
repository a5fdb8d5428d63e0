#include "app/export/glyphs.hpp"

namespace limn::app {

// No program asks for it while there is no JavaScript back end.
std::string glyph_file() { return {}; }

}  // namespace limn::app
