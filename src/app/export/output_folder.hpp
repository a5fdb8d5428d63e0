#pragma once

#include "app/export/files.hpp"
#include "limn/result.hpp"

namespace limn::app {

/// Writes all of the files or none, and removes what an earlier export wrote and this one does not. A file is known to
/// be an export's by a list in the folder, which has its hash. Any other file stays as it is, and one that is in the
/// way is the error `bad-call`.
Result<> write_site(const std::string& folder, const Files& files);

}  // namespace limn::app
