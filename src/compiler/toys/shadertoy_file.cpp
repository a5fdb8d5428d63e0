#include "compiler/toys/shadertoy_file.hpp"

#include <algorithm>

#include "compiler/toys/json.hpp"

namespace limn::toys::shadertoy {
namespace {

using Kind = Medium::Kind;

/// The site has called its buffers by numbers, and by strings.
std::optional<Slot> slot_of_id(std::string_view id) {
  static const std::map<std::string_view, Slot> slots{
      {"257", Slot::a},    {"258", Slot::b},    {"259", Slot::c},    {"260", Slot::d},    {"41", Slot::cube},
      {"4dXGR8", Slot::a}, {"XsXGR8", Slot::b}, {"4sXGR8", Slot::c}, {"XdfGR8", Slot::d}, {"4dX3Rr", Slot::cube}};
  const auto found = slots.find(id);
  return found != slots.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Kind> kind_of_input(std::string_view type) {
  static const std::map<std::string_view, Kind> kinds{
      {"buffer", Kind::none},       {"texture", Kind::picture},  {"cubemap", Kind::cube}, {"volume", Kind::volume},
      {"video", Kind::video},       {"webcam", Kind::camera},    {"music", Kind::sound},  {"mic", Kind::microphone},
      {"musicstream", Kind::sound}, {"keyboard", Kind::keyboard}};
  const auto found = kinds.find(type);
  return found != kinds.end() ? std::optional(found->second) : std::nullopt;
}

/// The two forms differ in these names.
std::string either(const Json& input, const std::string& first, const std::string& second) {
  return (input[first] ? input[first] : input[second]).text().value_or("");
}

/// What the site served is looked for beside the file. No address is ever opened.
std::string local_path(const std::string& source) {
  const bool is_remote = source.starts_with('/') || source.find("://") != std::string::npos;
  return is_remote ? source.substr(source.rfind('/') + 1) : source;
}

std::string remedy(size_t channel) {
  return fmt::format("give a file with --channel {}=FILE, or use --stand-ins", channel);
}

class Reader {
 public:
  explicit Reader(Draft& draft) : draft_(draft) {}

  Result<Toy> run() {
    LIMN_LET(const Json whole, Json::parse(*draft_.file));
    LIMN_LET(const Json shader, shader_in(whole));
    std::map<Slot, Json> described;
    for (const Json& each : shader["renderpass"].items()) {
      LIMN_LET(const std::optional<Slot> slot, read_pass(each));
      if (slot) described[*slot] = each;
    }
    if (!toy_.passes.contains(Slot::image)) return fail("bad-toy", "this shader has no Image pass");
    for (const auto& [slot, pass] : described) {
      for (const Json& input : pass["inputs"].items()) LIMN_TRY(read_input(slot, input));
    }
    return std::move(toy_);
  }

 private:
  Result<Json> shader_in(const Json& whole) {
    if (const std::optional<std::string> refusal = whole["Error"].text())
      return fail("bad-toy", "this holds no shader, but the site's error '{}'", *refusal);
    const std::vector<Json> listed = (whole["shaders"] ? whole["shaders"] : whole).items();
    if (listed.size() > 1) {
      draft_.warn(fail("many-shaders", "this holds {} shaders, and only the first runs", listed.size()),
                  {draft_.file->name()});
    }
    const Json& first = listed.empty() ? whole : listed[0];
    Json shader = first["Shader"] ? first["Shader"] : first;
    if (shader["renderpass"].is_list()) return shader;
    return fail("bad-toy", "this is not a Shadertoy shader: it has no list \"renderpass\"");
  }

  /// Gives nothing for one that does not draw.
  Result<std::optional<Slot>> read_pass(const Json& pass) {
    const std::string type = pass["type"].text().value_or("");
    const std::optional<std::string> code = pass["code"].text();
    const auto source = [&](std::string_view name) {
      return std::make_shared<const Source>(fmt::format("{}#{}", draft_.file->name(), name), *code, false);
    };
    if (type == "sound") {
      draft_.warn(fail("sound-skipped", "the Sound pass is skipped"), {draft_.file->name()});
      return std::nullopt;
    }
    if (type != "common" && type != "image" && type != "buffer" && type != "cubemap")
      return fail("bad-toy", "a pass has the type '{}', and not image, buffer, cubemap, common or sound", type);
    if (!code) return fail("bad-toy", "a pass of the type '{}' has no \"code\"", type);
    if (type == "common") {
      toy_.common.push_back(source("Common"));
      return std::nullopt;
    }

    const std::vector<Json> outputs = pass["outputs"].items();
    const std::string id = outputs.empty() ? "" : outputs[0]["id"].text().value_or("");
    const Slot slot = type == "image"     ? Slot::image
                      : type == "cubemap" ? Slot::cube
                                          : buffer_slot(id, pass["name"].text().value_or(""));
    if (!toy_.passes.emplace(slot, Pass{source(name_of(slot))}).second)
      return fail("bad-toy", "this shader has more than one {}", name_of(slot));
    if (!id.empty() && slot != Slot::image) outputs_[id] = slot;
    return slot;
  }

  /// A name is as the author left it, so it counts only if the id is not the site's.
  Slot buffer_slot(std::string_view id, std::string_view name) const {
    if (const std::optional<Slot> known = slot_of_id(id); known && known != Slot::cube) return *known;
    if (name.starts_with("Buf") && name.back() >= 'A' && name.back() <= 'D')
      return static_cast<Slot>(name.back() - 'A');
    for (const Slot slot : {Slot::a, Slot::b, Slot::c}) {
      if (!toy_.passes.contains(slot)) return slot;
    }
    return Slot::d;
  }

  Result<> read_input(Slot slot, const Json& input) {
    const double number = input["channel"].number().value_or(-1);
    if (number < 0 || number >= Options::channel_count)
      return fail("bad-toy", "an input of {} has no \"channel\" from 0 to 3", name_of(slot));
    const auto index = static_cast<size_t>(number);
    const std::string role = fmt::format("iChannel{} of {}", index, name_of(slot));
    const std::string type = either(input, "ctype", "type");
    const std::optional<Kind> kind = kind_of_input(type);
    if (!kind) return fail("unsupported", "{} has the type '{}', which Limn does not know", role, type);

    const Json sampler = input["sampler"];
    const std::string filter = sampler["filter"].text().value_or("linear");
    const std::string source = either(input, "src", "filepath");
    Channel& channel = toy_.passes[slot].channels[index];
    channel = {.medium = {.kind = *kind,
                          .path = local_path(source),
                          .flip = sampler["vflip"].flag(),
                          .srgb = sampler["srgb"].flag(),
                          .mips = filter == "mipmap",
                          .wanted = fmt::format("{} needs the {} '{}', which is not beside the shader; {}", role, type,
                                                local_path(source), remedy(index))},
               .nearest = filter == "nearest",
               .repeats = sampler["wrap"].text() == "repeat"};
    if (type != "buffer" && type != "cubemap") return {};

    const std::string id = input["id"].text().value_or("");
    const std::optional<Slot> drawn = outputs_.contains(id) ? outputs_[id] : slot_of_id(id);
    if (drawn && (drawn == Slot::cube) == (type == "cubemap")) channel.pass = drawn;
    if (channel.pass || type == "cubemap") return {};
    return fail("bad-toy", "{} is the buffer '{}', which no pass has as its output", role, id);
  }

  Draft& draft_;
  Toy toy_;
  std::map<std::string, Slot> outputs_;  ///< By id.
};

}  // namespace

std::string_view name_of(Slot slot) {
  static constexpr std::array names{"Buffer A", "Buffer B", "Buffer C", "Buffer D", "Cube A", "Image"};
  return names[static_cast<size_t>(slot)];
}

Result<Toy> read_json(Draft& draft) { return Reader(draft).run(); }

Toy read_glsl(const Draft& draft) {
  Pass image{draft.file};
  for (size_t i = 0; i < image.channels.size(); ++i) {
    const std::string wanted = fmt::format("iChannel{} has nothing to show; {}", i, remedy(i));
    image.channels[i] = {.medium = {.kind = Kind::picture, .mips = true, .wanted = wanted}, .repeats = true};
  }
  return {.passes = {{Slot::image, std::move(image)}}};
}

}  // namespace limn::toys::shadertoy
