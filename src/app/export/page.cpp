#include "app/export/page.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/export/quote.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view html = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
{preloads}<style>
  html, body {{ height: 100%; margin: 0; overflow: hidden; background: #000; color: #eee; font: 16px sans-serif; }}
  canvas {{ display: block; width: 100%; height: 100%; outline: none; }}
  p {{ margin: 2em; }}
</style>
<noscript><p>This sketch needs JavaScript.</p></noscript>
<p id="no-server" hidden>A browser cannot run this sketch from a file. Serve its folder with any web server.</p>
<canvas aria-label="{title}"></canvas>
<script>
  document.getElementById("no-server").hidden = location.protocol !== "file:";
</script>
<script type="module">
{script}</script>
)";

constexpr std::string_view static_script = R"(  import { mount } from "./sketch.js";

  const canvas = document.querySelector("canvas");
  // The sketch shows its own errors, over the canvas.
  mount(canvas).then(() => canvas.focus(), () => {});
)";

constexpr std::string_view live_script = R"(  import { follow } from "./limn/serve.js";
  import { mount } from "./sketch.js";

  follow(document.querySelector("canvas"), mount);
)";

constexpr std::string_view module = R"(// Written by `limn export`. sketch.d.ts describes it.

import {{ start }} from "./limn/session.js";

const here = (path) => new URL(path, import.meta.url);

const program = {{
  files: {files},
  offers: [
{offers}  ],
{rest}}};

const values = {values};

export function mount(canvas, options = {{}}) {{
  return start(canvas, program, {{ ...options, values: {{ ...values, ...options.values }} }});
}}
)";

constexpr std::string_view start_js = R"(
        const [core, code] = await Promise.all([import("./limn/js-core.js"), import("./program.js")]);
        return core.start(services, code);)";

constexpr std::string_view start_wasm = R"(
        const core = await import("./limn/wasm-core.js");
        return core.start(services, {{ backend: "{}", entry: {}, folder: here("limn/") }});)";

constexpr std::string_view offer_object = R"(    {{
      core: "{core}",
      backend: "{backend}",
      needs: [{needs}],{files}
      async start(services) {{{start}
      }},
    }},
)";

std::string backend_of(const Offer& offer) { return offer.backend == Target::webgl2 ? "webgl2" : "webgpu"; }

Names bundles_of(const Offer& offer) {
  if (offer.core == Core::wasm) return {"wasm-core.js", backend_of(offer) + ".js", backend_of(offer) + ".wasm"};
  Names names{"js-core.js"};
  for (const std::string& part : offer.parts) names.push_back(part + ".js");
  return names;
}

/// Each is both a field of the program and a bundle.
Names services_of(const Usage& usage) {
  Names names;
  if (usage.widgets) names.emplace_back("widgets");
  if (usage.media) names.emplace_back("media");
  if (usage.images) names.emplace_back("images");
  return names;
}

Names common_bundles(const Page& page) {
  Names names{"session.js"};
  for (const std::string& service : services_of(page.usage)) names.push_back(service + ".js");
  if (page.live) names.emplace_back("serve.js");
  return names;
}

std::string object_of(const Values& members, std::string_view indent) {
  std::string lines;
  for (const auto& [name, value] : members) lines += fmt::format("{}  {}: {},\n", indent, quote(name), value);
  return members.empty() ? "{}" : fmt::format("{{\n{}{}}}", lines, indent);
}

std::string urls_of(const Addresses& files, std::string_view indent) {
  Values urls;
  for (const auto& [path, address] : files) urls[path] = fmt::format("here({})", quote(address));
  return object_of(urls, indent);
}

std::string write_offer(const Offer& offer, std::string_view entry) {
  Names needs;
  std::ranges::transform(offer.needs, std::back_inserter(needs), quote);
  const bool is_js = offer.core == Core::js;
  return fmt::format(
      offer_object, fmt::arg("core", is_js ? "js" : "wasm"), fmt::arg("backend", backend_of(offer)),
      fmt::arg("needs", fmt::join(needs, ", ")),
      fmt::arg("files", offer.files.empty() ? "" : fmt::format("\n      files: {},", urls_of(offer.files, "      "))),
      fmt::arg("start", is_js ? std::string(start_js) : fmt::format(start_wasm, backend_of(offer), quote(entry))));
}

std::string write_module(const Page& page) {
  std::string offers;
  for (const Offer& offer : page.offers) offers += write_offer(offer, page.entry);
  std::string rest = page.no_fallback.empty() ? "" : fmt::format("  noFallback: {},\n", quote(page.no_fallback));
  for (const std::string& service : services_of(page.usage))
    rest += fmt::format("  {0}: () => import(\"./limn/{0}.js\"),\n", service);
  return fmt::format(module, fmt::arg("files", urls_of(page.files, "  ")), fmt::arg("offers", offers),
                     fmt::arg("rest", rest), fmt::arg("values", object_of(page.values, "")));
}

std::string as_html(std::string_view text) {
  constexpr std::string_view markup = "<>&\"'";
  std::string escaped;
  for (const char letter : text)
    escaped += markup.find(letter) == std::string::npos ? std::string(1, letter) : fmt::format("&#{};", int{letter});
  return escaped;
}

/// All that the first offer needs, so that nothing waits to be named by something else.
std::string write_preloads(const Page& page) {
  const Offer& first = page.offers.front();
  Names addresses{"sketch.js"};
  if (first.core == Core::js) addresses.emplace_back("program.js");
  for (const Names& names : {common_bundles(page), bundles_of(first)}) {
    for (const std::string& name : names) addresses.push_back("limn/" + name);
  }
  std::string links;
  const auto fetch = [&](const std::string& address) {
    links += fmt::format("<link rel=\"preload\" href=\"{}\" as=\"fetch\" crossorigin>\n", address);
  };
  for (const std::string& address : addresses) {
    if (address.ends_with(".js")) {
      links += fmt::format("<link rel=\"modulepreload\" href=\"{}\">\n", address);
    } else {
      fetch(address);
    }
  }
  for (const Addresses* files : {&page.files, &first.files}) {
    for (const auto& [path, address] : *files) fetch(address);
  }
  return links;
}

std::string write_html(const Page& page) {
  return fmt::format(html, fmt::arg("title", as_html(page.title)), fmt::arg("preloads", write_preloads(page)),
                     fmt::arg("script", page.live ? live_script : static_script));
}

}  // namespace

Result<Files> write_page(const Page& page, const Bundles& bundles) {
  Files files{{"index.html", share(write_html(page))}, {"sketch.js", share(write_module(page))}};
  Names names = common_bundles(page);
  for (const Offer& offer : page.offers) std::ranges::move(bundles_of(offer), std::back_inserter(names));
  for (const std::string& name : names) {
    LIMN_LET(files["limn/" + name], bundles.read(name));
  }
  return files;
}

}  // namespace limn::app
