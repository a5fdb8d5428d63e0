#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>
#include <filesystem>

#include "app/commands.hpp"
#include "app/export/commands.hpp"
#include "app/profile/commands.hpp"
#include "app/signals.hpp"
#include "app/viewer.hpp"
#include "base/fail.hpp"
#include "base/numbers.hpp"
#include "base/srgb.hpp"

namespace limn::app {
namespace {

constexpr uint32_t longest_side = 32768;

std::optional<uint32_t> parse_number(std::string_view digits, uint32_t most) {
  uint32_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || stop != digits.data() + digits.size() || value > most) return std::nullopt;
  return value;
}

std::optional<rhi::Extent> parse_size(std::string_view text) {
  const auto side = [](std::string_view digits) { return parse_number(digits, longest_side).value_or(0); };
  const size_t cross = text.find('x');
  if (cross == std::string_view::npos) return std::nullopt;
  const rhi::Extent size{side(text.substr(0, cross)), side(text.substr(cross + 1))};
  return size.width != 0 && size.height != 0 ? std::optional(size) : std::nullopt;
}

std::optional<FrameRange> parse_range(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::optional<uint32_t> first = colon == 0 ? 0 : parse_number(text.substr(0, colon), INT32_MAX);
  const std::optional<uint32_t> end = parse_number(text.substr(colon + 1), INT32_MAX);
  if (!first || (colon + 1 != text.size() && end <= first)) return std::nullopt;
  return FrameRange{*first, end};
}

std::optional<Background> parse_background(std::string_view text) {
  if (text == "transparent") return Background{.transparent = true};
  if (text == "sky") return Background{.sky = true};
  const std::vector<float> color = parse_hex_color(text);
  if (color.size() != 3) return std::nullopt;
  return Background{.color = {decode_srgb(color[0]), decode_srgb(color[1]), decode_srgb(color[2])}};
}

std::optional<Orbit> parse_orbit(std::string_view text) {
  const std::vector<float> values = parse_numbers(text);
  if (values.size() == 2) return Orbit{values[0], values[1]};
  if (values.size() == 3 && values[2] >= 0) return Orbit{values[0], values[1], values[2]};
  return std::nullopt;
}

std::optional<std::array<float, 3>> parse_point(std::string_view text) {
  const std::vector<float> values = parse_numbers(text);
  return values.size() == 3 ? std::optional(std::array{values[0], values[1], values[2]}) : std::nullopt;
}

/// An option whose text `parse` turns into a value, or into none if it does not have the form that `hint` describes.
template <class Value, class Parse>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, Value& value, Parse parse,
                        const std::string& description, const std::string& hint) {
  const auto take = [&value, parse, name, hint](const std::string& text) {
    const auto parsed = parse(text);
    if (!parsed) throw CLI::ValidationError(name, hint);
    value = *parsed;
  };
  return command.add_option_function<std::string>(name, take, description);
}

/// Unlike `CLI::Range`, it refuses "nan".
CLI::Validator between(double least, double most) {
  const auto check = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most ? "" : fmt::format("'{}' is not a number from {} to {}", text, least, most);
  };
  return {check, ""};
}

const std::map<std::string, rhi::BackendKind> backend_names{
    {"vulkan", rhi::BackendKind::vulkan}, {"gles", rhi::BackendKind::gles}, {"null", rhi::BackendKind::null}};
const std::map<std::string, Target> target_names{
    {"vulkan", Target::vulkan}, {"webgpu", Target::webgpu}, {"webgl2", Target::webgl2}};

void add_backend(CLI::App& command, rhi::BackendKind& backend) {
  const auto choose = [&backend](const std::string& name) { backend = backend_names.at(name); };
  command
      .add_option_function<std::string>("--backend", choose,
                                        "The default is vulkan; gles is OpenGL ES 3; null draws nothing")
      ->check(CLI::IsMember(backend_names))
      ->type_name("NAME");
}

void add_standard_folder(CLI::App& command, std::string& folder) {
  const auto choose = [&folder](const std::string& path) { folder = std::filesystem::absolute(path); };
  command.add_option_function<std::string>("--std", choose, "Its files stand in for the renderer's shaders in std/")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
}

void add_toy(CLI::App& command, toys::Options& options) {
  const auto choose = [&options](const std::vector<std::string>& choices) {
    for (const std::string& each : choices) {
      const size_t equals = each.find('=');
      const std::optional<uint32_t> index = parse_number(each.substr(0, equals), options.channels.size() - 1);
      if (!index || equals >= each.size() - 1)
        throw CLI::ValidationError("--channel", "give N=FILE, with N from 0 to 3");
      options.channels[*index] = each.substr(equals + 1);
    }
  };
  command.option_defaults()->group("For a Shadertoy, glslViewer or ISF file");
  command
      .add_option_function<std::vector<std::string>>(
          "--channel", choose,
          "What iChannelN shows: a file, cube:FILE, keyboard, camera or microphone; can be repeated")
      ->type_name("N=FILE")
      ->allow_extra_args(false);
  command.add_flag("--stand-ins", options.stand_ins, "Generates textures in place of media that are missing");
  command.option_defaults()->group("Options");
}

constexpr const char* model_group = "For a .gltf or .glb model";

void add_model(CLI::App& command, ModelOptions& options) {
  command.option_defaults()->group(model_group);
  command.add_option("--env", options.environment, "A panorama to light it with")->type_name("FILE");
  add_parsed(command, "--orbit", options.orbit, parse_orbit, "Degrees around y, degrees down from y, and the distance",
             "give THETA,PHI,RADIUS with a radius of 0 or more, or THETA,PHI to fit the model")
      ->type_name("THETA,PHI,RADIUS");
  add_parsed(command, "--target", options.target, parse_point, "What the camera looks at", "give X,Y,Z")
      ->type_name("X,Y,Z");
  command.add_option("--fov", options.fov, "The vertical angle of view")
      ->type_name("DEGREES")
      ->check(between(0.01, 179))
      ->capture_default_str();
  command.add_option("--tonemap", options.tone_map, "How light is brought into the display's range")
      ->type_name("NAME")
      ->check(CLI::IsMember({"neutral", "aces", "agx", "reinhard", "filmic", "none"}))
      ->capture_default_str();
  command.add_option("--exposure", options.exposure, "Multiplies the light")
      ->type_name("FACTOR")
      ->check(between(0, 1e9))
      ->capture_default_str();
  command.add_option("--animation", options.animation, "A name, a number from 0, or none; the default is the first")
      ->type_name("NAME");
  command.add_option("--pipeline", options.pipeline, "What draws it")
      ->type_name("NAME")
      ->check(CLI::IsMember({"forward", "gpu-driven"}))
      ->capture_default_str();
  command.option_defaults()->group("Options");
}

/// A sketch draws its own picture, and would ignore these. Only `render` lays a colour under it.
void refuse_model_options(const CLI::App& command, const SessionOptions& options) {
  if (is_model(options.file)) return;
  const auto refuse = [](const std::string& name) {
    throw CLI::ValidationError(name + " is for a .gltf or .glb model");
  };
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group() == model_group && *option) refuse(option->get_name());
  }
  if (options.background && options.background->sky) refuse("--background sky");
  if (options.background && command.get_name() != "render") refuse("outside of render, --background");
}

/// The file, and all that bears on what it shows.
void add_program(CLI::App& command, SessionOptions& options) {
  command
      .add_option("FILE", options.file,
                  "A .limn sketch, a .limnpack, a .glsl, .frag, .fs or .json shader, or a .gltf or .glb model")
      ->required()
      ->type_name("");
  command
      .add_option("--set", options.settings,
                  "Sets a @slider, @toggle or @color variable, or a shader's input; can be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command.add_option("--time-limit", options.time_limit, "For the CPU code of one frame; 0 lifts it")
      ->type_name("SECONDS")
      ->check(between(0, 1e6))
      ->capture_default_str();
  add_parsed(command, "--background", options.background, parse_background,
             "transparent or '#rrggbb' behind a model or under a render; sky behind a model",
             "give sky, transparent or '#rrggbb'")
      ->type_name("COLOR");
  add_toy(command, options.toy);
  add_model(command, options.model);
  command.callback([&] { refuse_model_options(command, options); });
}

void add_session(CLI::App& command, SessionOptions& options) {
  add_program(command, options);
  add_parsed(command, "--size", options.size, parse_size, "Of the picture",
             fmt::format("give WIDTHxHEIGHT, each from 1 to {}", longest_side))
      ->type_name("WxH")
      ->default_str(fmt::format("{}x{}", options.size.width, options.size.height));
  command.add_option("--compute", options.compute, "What runs each parallel for")
      ->check(CLI::IsMember({"gpu", "vm"}))
      ->capture_default_str();
  command.add_option("--loop-budget", options.loop_budget, "For the loops of one GPU invocation; 0 lifts it")
      ->type_name("TURNS")
      ->check(between(0, 1e9));
  add_backend(command, options.backend);
  command.add_flag("--validate", options.validate, "Turns on Vulkan's validation layer, or GL's debug output");
  add_standard_folder(command, options.standard_folder);
}

void add_site(CLI::App& command, SiteOptions& options) {
  add_program(command, options.session);
  command.get_option("--time-limit")->description("For one frame of the run that looks for assets; 0 lifts it");
  command
      .add_option("--asset", options.assets,
                  "A file that the program loads later on, or a folder of them; can be repeated")
      ->type_name("PATH")
      ->allow_extra_args(false);
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("run", "Shows a sketch or a model in a window, and reloads it on every save");
  add_session(*command, options.session);
  command->add_flag("--headless", options.headless, "Runs at 60 Hz with no window");
  command->add_option("--frames", options.frames, "Stops after so many frames")
      ->type_name("N")
      ->check(between(1, INT32_MAX));
  return command->footer("Example: limn run waves.limn --size 800x600 --set speed=2");
}

CLI::App* add_repl(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("repl", "Runs a sketch, and takes definitions, statements and expressions");
  add_session(*command, options.session);
  command->get_option("FILE")->required(false);
  command->add_flag("--headless", options.headless, "Runs at 60 Hz with no window");
  return command->footer("Example: echo 'speed * 2' | limn repl waves.limn --headless");
}

CLI::App* add_render(CLI::App& app, RenderOptions& options) {
  CLI::App* command =
      app.add_subcommand("render", "Writes the frames of a sketch or a model as pictures or as a video");
  add_session(*command, options.session);
  command
      ->add_option("-o,--output", options.output,
                   "out.png or out.exr for the last frame; f-%04d.png, out.mp4, out.webm or out.gif for all")
      ->required()
      ->type_name("OUT");
  command->add_option("--frames", options.frames, "How many to run after setup")
      ->type_name("N")
      ->check(between(1, INT32_MAX))
      ->default_str("1");
  add_parsed(*command, "--range", options.range, parse_range, "Writes only the frames from A up to, but not with, B",
             "give A:B, with A less than B; frames count from 0, and B is left out")
      ->type_name("A:B");
  command->add_option("--fps", options.fps, "Frames to a second of env.time")
      ->type_name("RATE")
      ->check(between(0.001, 1e6))
      ->capture_default_str();
  return command->footer("Example: limn render waves.limn --frames 600 -o waves.mp4");
}

CLI::App* add_explain(CLI::App& app, ExplainOptions& options) {
  CLI::App* command = app.add_subcommand("explain", "Lists a frame's passes and resources, with their source lines");
  add_session(*command, options.session);
  command->add_option("--frames", options.frames, "How many to run; the last is explained, and the first has setup")
      ->type_name("N")
      ->check(between(1, INT32_MAX))
      ->capture_default_str();
  command->add_flag("--dot", options.dot, "Writes a graph for Graphviz");
  return command->footer("Example: limn explain fluid.limn --frames 2 --dot | dot -Tsvg > frame.svg");
}

CLI::App* add_profile(CLI::App& app, ProfileOptions& options) {
  CLI::App* command = app.add_subcommand("profile", "Times a sketch's frames, and each pass in them");
  add_session(*command, options.session);
  command->add_option("--frames", options.frames, "How many to time")
      ->type_name("N")
      ->check(between(1, 1e6))
      ->capture_default_str();
  command->add_option("--warm-up", options.warm_up, "How many to run first")
      ->type_name("N")
      ->check(between(0, 1e6))
      ->capture_default_str();
  command->add_option("--trace", options.trace, "Writes the timed frames to a file that Perfetto opens")
      ->type_name("OUT");
  command->add_flag("--json", options.json, "Writes the medians as JSON");
  return command->footer("Example: limn profile fluid.limn --size 1920x1080 --trace fluid.json");
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Compiles files without a device, and reports their errors");
  command->add_option("FILE", options.files, ".limn, .wgsl, .limnpack, .glsl, .frag, .fs, .json, .gltf or .glb files")
      ->required()
      ->type_name("");
  const auto choose = [&options](const std::vector<std::string>& names) {
    options.targets.clear();
    for (const std::string& name : names) options.targets.push_back(target_names.at(name));
  };
  command->add_option_function<std::vector<std::string>>("--target", choose, "The default is vulkan,webgpu")
      ->check(CLI::IsMember(target_names))
      ->type_name("NAME")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_standard_folder(*command, options.standard_folder);
  command->add_flag("--json", options.json, "Writes the diagnostics to standard output, as JSON");
  add_toy(*command, options.toy);
  return command->footer("Example: limn check --target webgl2 *.limn");
}

CLI::App* add_build(CLI::App& app, BuildOptions& options) {
  static const std::map<std::string, Emit> forms{
      {"wgsl", Emit::wgsl}, {"spirv", Emit::spirv}, {"glsl", Emit::glsl}, {"blueprints", Emit::blueprints}};
  CLI::App* command = app.add_subcommand("build", "Writes a .limnpack, or a file's shaders for other tools");
  command->add_option("FILE", options.file, "A .limn, .wgsl, .limnpack, .glsl, .frag, .fs or .json file")
      ->required()
      ->type_name("");
  command->add_option("-o,--output", options.output, "out.limnpack, or with --emit the folder to write into")
      ->required()
      ->type_name("OUT");
  const auto choose = [&options](const std::vector<std::string>& names) {
    for (const std::string& name : names) options.forms.insert(forms.at(name));
  };
  command->add_option_function<std::vector<std::string>>("--emit", choose, "One form, or several parted by commas")
      ->check(CLI::IsMember(forms))
      ->type_name("FORM")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--set", options.settings, "Gives an override its value; can be repeated")
      ->needs("--emit")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  add_toy(*command, options.toy);
  return command->footer(
      "Examples: limn build waves.limn -o waves.limnpack\n"
      "          limn build blur.wgsl -o out --emit spirv,glsl --set radius=4");
}

CLI::App* add_export(CLI::App& app, ExportOptions& options) {
  CLI::App* command = app.add_subcommand("export", "Writes a sketch or a model as a static web site");
  add_site(*command, options.site);
  const auto is_named = [](const std::string& folder) { return folder.empty() ? "give a folder" : ""; };
  command->add_option("-o,--output", options.output, "The folder to write into")
      ->required()
      ->check(is_named)
      ->type_name("DIR");
  const auto choose = [&options](const std::string& name) { options.core = name == "js" ? Core::js : Core::wasm; };
  command->add_option_function<std::string>("--core", choose, "The default is the smallest that can run the program")
      ->check(CLI::IsMember({"js", "wasm"}))
      ->type_name("NAME");
  return command->footer("Example: limn export waves.limn -o site --set speed=2");
}

CLI::App* add_serve(CLI::App& app, ServeOptions& options) {
  CLI::App* command = app.add_subcommand("serve", "Serves a sketch or a model to this computer's browser, live");
  add_site(*command, options.site);
  command->add_option("--port", options.port, "0 takes any that is free")
      ->type_name("N")
      ->check(between(0, UINT16_MAX))
      ->capture_default_str();
  return command->footer("Example: limn serve waves.limn --port 8000");
}

Result<Status> dispatch(int argc, const char* const* argv) {
  CLI::App app("Limn: a renderer whose whole frame is live code.", "limn");
  app.set_version_flag("--version", "limn " LIMN_VERSION);
  app.require_subcommand(0, 1);
  RunOptions run_options;
  RunOptions repl_options;
  RenderOptions render_options;
  ExplainOptions explain_options;
  ProfileOptions profile_options;
  CheckOptions check_options;
  BuildOptions build_options;
  ExportOptions export_options;
  ServeOptions serve_options;
  auto backend = rhi::BackendKind::vulkan;
  const CLI::App* run_command = add_run(app, run_options);
  const CLI::App* repl_command = add_repl(app, repl_options);
  const CLI::App* render_command = add_render(app, render_options);
  const CLI::App* explain_command = add_explain(app, explain_options);
  const CLI::App* profile_command = add_profile(app, profile_options);
  const CLI::App* check_command = add_check(app, check_options);
  const CLI::App* build_command = add_build(app, build_options);
  const CLI::App* export_command = add_export(app, export_options);
  const CLI::App* serve_command = add_serve(app, serve_options);
  CLI::App* devices_command = app.add_subcommand("devices", "Lists the adapters, best first, with what each can do");
  add_backend(*devices_command, backend);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return Status::ok;
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && argv[1][0] != '-') {
      return fail("bad-call", "there is no command '{}'; see limn --help", argv[1]);
    }
    return fail("bad-call", "{}; see limn --help", error.what());
  }
  if (*run_command) return run(run_options);
  if (*repl_command) return repl(repl_options);
  if (*render_command) return render(render_options);
  if (*explain_command) return explain(explain_options);
  if (*profile_command) return profile(profile_options);
  if (*check_command) return check(check_options);
  if (*build_command) return build(build_options);
  if (*export_command) return export_site(export_options);
  if (*serve_command) return serve(serve_options);
  if (*devices_command) return list_devices(backend);
  std::fputs(app.help().c_str(), stderr);
  return Status::bad_call;
}

Result<Status> dispatch_and_flush(int argc, const char* const* argv) try {
  LIMN_LET(const Status status, dispatch(argc, argv));
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  return fail_system("cannot-write", "cannot write to standard output");
} catch (const std::bad_alloc&) {
  return fail_system("out-of-memory", "out of memory");
}

}  // namespace

void report(const Diagnostic& diagnostic) {
  const std::string text = to_string(diagnostic);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

Status status_of(const Diagnostic& error) {
  if (error.fault == Fault::system) return Status::system_failed;
  const bool call = error.id == "bad-call" || error.id == "unknown-setting" || error.id == "bad-setting" ||
                    error.id == "unknown-override" || error.id == "bad-override";
  return call ? Status::bad_call : Status::bad_input;
}

Status run_command_line(int argc, const char* const* argv) {
  const Result<Status> status = dispatch_and_flush(argc, argv);
  if (status) return *status;
  report(status.error());
  if (status.error().id == "interrupted") end_by_signal();
  return status_of(status.error());
}

}  // namespace limn::app
