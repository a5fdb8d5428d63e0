#include <algorithm>
#include <cstdio>
#include <map>

#include "app/profile/commands.hpp"
#include "app/profile/explanation.hpp"
#include "app/profile/profiled_run.hpp"
#include "app/profile/wording.hpp"
#include "graph/profiler.hpp"

namespace limn::app {
namespace {

using Step = Explanation::Step;

/// A site's name has its place already.
std::string title_of(const graph::ProfiledPass& pass) {
  const bool placed = pass.file.empty() || pass.name.ends_with(fmt::format(":{}", pass.line));
  return placed ? std::string(pass.name) : fmt::format("{} at {}", pass.name, place_of(pass));
}

std::string work_of(const graph::ProfiledPass& pass) {
  const bool evident = pass.tag == graph::PassTag::authored || name_of(pass.tag) == pass.name;
  return joined({evident ? "" : std::string(name_of(pass.tag)),
                 counted(static_cast<double>(pass.work.draws), static_cast<double>(pass.work.dispatches)),
                 std::string(pass.choices)},
                "; ");
}

std::string size_of(uint64_t bytes) {
  constexpr std::array<std::string_view, 3> units{"KiB", "MiB", "GiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, units[unit]);
}

uint64_t bytes_of(const engine::Shape& shape) {
  uint64_t bytes = shape.content_bytes() * shape.samples;
  for (uint32_t level = 1; level < shape.mips; ++level) bytes += shape.level(level).content_bytes();
  return bytes;
}

/// Such as `reads a, b; writes c`.
std::string uses_of(const Step& step, const Explanation& explanation) {
  std::string text;
  std::string_view verb;
  for (const Explanation::Use& use : step.uses) {
    text += use.verb == verb ? ", " : fmt::format("{}{} ", text.empty() ? "" : "; ", use.verb);
    text += explanation.resources[use.resource].name;
    verb = use.verb;
  }
  return text;
}

std::string code_line(std::string_view excerpt) {
  const size_t code = excerpt.find_first_not_of(" \t");
  return code == std::string_view::npos ? "" : fmt::format("│ {}", excerpt.substr(code));
}

std::string passes_as_text(const Explanation& explanation) {
  std::string text;
  std::vector<std::string_view> open;
  uint32_t submission = explanation.steps.front().pass->submission;
  for (const Step& step : explanation.steps) {
    const graph::ProfiledPass& pass = *step.pass;
    if (std::exchange(submission, pass.submission) != pass.submission) text += "\n        (submit)\n";
    text += "\n";
    const std::vector<std::string_view> path = explanation.frame.path(pass.scope);
    for (size_t depth = std::ranges::mismatch(path, open).in1 - path.begin(); depth < path.size(); ++depth) {
      text += fmt::format("{:{}}{}:\n", "", 8 + 2 * depth, printable(path[depth]));
    }
    open = path;
    const auto add_line = [&](const std::string& margin, const std::string& line) {
      if (!line.empty()) text += fmt::format("{:>6}  {:{}}{}\n", margin, "", 2 * path.size(), printable(line));
    };
    const std::string work = work_of(pass);
    add_line(std::to_string(step.number), title_of(pass) + (work.empty() ? "" : "  (" + work + ")"));
    add_line("", code_line(pass.excerpt));
    for (const graph::ProfiledSite& site : pass.joined) {
      add_line("+", std::string(site.name));
      add_line("", code_line(site.excerpt));
    }
    add_line("", uses_of(step, explanation));
    if (step.period == 0) continue;
    const size_t first = step.number + 1 - step.period;
    add_line("↺", fmt::format("{} {} times, up to pass {}",
                              step.period == 1 ? "it runs" : fmt::format("passes {} to {} run", first, step.number),
                              step.rounds, first - 1 + step.period * step.rounds));
  }
  return text;
}

std::string as_text(const Explanation& explanation, const std::string& title) {
  const graph::FrameProfile& frame = explanation.frame;
  if (frame.passes.empty()) return title + "\nIt gives the GPU nothing to do.\n";
  Table resources("llrll");
  for (const Explanation::Resource& resource : explanation.resources) {
    const engine::Shape& shape = resource.shape;
    resources.add({printable(resource.name), shape.is_buffer() ? "buffer" : to_string(shape), size_of(bytes_of(shape)),
                   printable(resource.place), resource.transient ? "transient" : ""});
  }
  const std::string asked =
      counted(static_cast<double>(frame.logical.draws), static_cast<double>(frame.logical.dispatches));
  return fmt::format("{}\n{}{}\n{}\nResources\n\n{}", title,
                     counted(static_cast<double>(frame.passes.size()), "pass", "passes"),
                     asked.empty() ? "" : " for " + asked, passes_as_text(explanation), resources.text());
}

/// A quoted string that Graphviz shows as these lines, whatever they hold.
std::string dot_label(const std::vector<std::string>& lines) {
  std::vector<std::string> escaped;
  for (const std::string& line : lines) {
    std::string& text = escaped.emplace_back();
    for (const char letter : printable(line)) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter == '&' ? std::string("&amp;") : std::string(1, letter);
    }
  }
  return '"' + joined(escaped, "\\n") + '"';
}

/// The passes that are directly in the scope, and a cluster for each scope in it.
std::string scope_as_dot(const Explanation& explanation, uint32_t scope) {
  std::string text;
  for (const Step& step : explanation.steps) {
    const graph::ProfiledPass& pass = *step.pass;
    if (pass.scope != scope) continue;
    std::vector<std::string> lines{fmt::format("{}. {}", step.number, title_of(pass))};
    for (const graph::ProfiledSite& site : pass.joined) lines.emplace_back(site.name);
    lines.push_back(joined({work_of(pass), step.rounds > 1 ? fmt::format("{} times", step.rounds) : ""}, ", "));
    text += fmt::format("  pass{} [label={}, fillcolor=\"{}\"];\n", step.number, dot_label(lines),
                        pass.tag == graph::PassTag::authored ? "#cfe3fa" : "#e8e8e8");
  }
  const std::vector<graph::ProfiledScope>& scopes = explanation.frame.scopes;
  for (uint32_t child = 0; child < scopes.size(); ++child) {
    const std::string inside = scopes[child].parent == scope ? scope_as_dot(explanation, child) : "";
    if (inside.empty()) continue;
    text += fmt::format("  subgraph cluster{} {{\n  label={}; style=rounded; color=gray; labeljust=l;\n{}  }}\n", child,
                        dot_label({std::string(scopes[child].name)}), inside);
  }
  return text;
}

/// A resource has a node for each time that it is written, so the graph has no cycle.
std::string as_dot(const Explanation& explanation, const std::string& title) {
  std::string nodes;
  std::string edges;
  std::map<size_t, size_t> latest;
  size_t versions = 0;
  const auto add_version = [&](size_t index) {
    const Explanation::Resource& resource = explanation.resources[index];
    nodes += fmt::format("  resource{} [label={}];\n", versions,
                         dot_label({resource.name, latest.contains(index) ? "" : to_string(resource.shape)}));
    return latest[index] = versions++;
  };
  for (const Step& step : explanation.steps) {
    for (const Explanation::Use& use : step.uses) {
      if (use.mode != graph::Mode::overwrite) {
        const size_t from = latest.contains(use.resource) ? latest[use.resource] : add_version(use.resource);
        edges += fmt::format("  resource{} -> pass{}{};\n", from, step.number,
                             use.mode == graph::Mode::read ? "" : " [style=dashed]");
      }
      if (use.mode != graph::Mode::read) {
        edges += fmt::format("  pass{} -> resource{};\n", step.number, add_version(use.resource));
      }
    }
  }
  return fmt::format(
      "digraph frame {{\n  label={}; labelloc=t; newrank=true; fontname=Helvetica;\n"
      "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"filled,rounded\"];\n{}"
      "  node [shape=ellipse, style=filled, fillcolor=\"#fdf1cf\"];\n{}{}}}\n",
      dot_label({title}), scope_as_dot(explanation, graph::none), nodes, edges);
}

}  // namespace

Result<Status> explain(const ExplainOptions& options) {
  LIMN_LET(ProfiledRun run, ProfiledRun::create(options.session, options.dot));
  for (uint32_t frame = 0; frame < options.frames; ++frame) {
    if (Result<Status> status = run.frame(); status != Status::ok) return status;
  }
  graph::Profiler& profiler = run.sketch().profiler();
  LIMN_TRY(profiler.finish());
  const Explanation explanation(*profiler.latest(), run.sketch());
  const rhi::Extent size = options.session.size;
  const std::string title = fmt::format("Frame {} of {} at {}x{} on {}", explanation.frame.number,
                                        printable(options.session.file), size.width, size.height, run.adapter().name);
  std::fputs((options.dot ? as_dot(explanation, title) : as_text(explanation, title)).c_str(), stdout);
  return Status::ok;
}

}  // namespace limn::app
