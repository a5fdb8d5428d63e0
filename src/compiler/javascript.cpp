#include "compiler/javascript.hpp"

namespace limn {

JavaScript compile_javascript(Resolver& /*resolver*/, std::string_view /*entry*/, const CompileOptions& /*options*/) {
  return {.refusal = "this build has no JavaScript back end"};
}

}  // namespace limn
