#pragma once

#include <vector>

#include "app/export/bundles.hpp"
#include "app/export/commands.hpp"
#include "app/export/usage.hpp"

namespace limn::app {

/// Where in the site each file lies, by the path that the program has for it.
using Addresses = std::map<std::string, std::string, std::less<>>;
/// The JavaScript for each value, by its variable's name.
using Values = std::map<std::string, std::string>;

/// As `Offer` in `web/src/platform/core.ts`.
struct Offer {
  Core core;
  Target backend;
  std::vector<std::string_view> needs;
  Addresses files;
  std::vector<std::string> parts;  ///< Of the JavaScript core, that the program imports.
};

/// As `Program` in `web/src/platform/program.ts`, with the rest of what a site says.
struct Page {
  std::string title;
  std::string entry;
  Addresses files;
  std::vector<Offer> offers;
  std::string no_fallback;
  Usage usage;
  Values values;
  bool live = false;  ///< It follows `limn serve`.
};

/// Gives `index.html`, `sketch.js`, and what those need in `limn/`.
Result<Files> write_page(const Page& page, const Bundles& bundles);

}  // namespace limn::app
