#include "app/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "app/pictures.hpp"
#include "assets/image.hpp"
#include "limn/resolver.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

std::string read_file(const test::Scratch& folder, std::string_view name) {
  return FileResolver(folder.folder()).read(name).value_or("");
}

[[noreturn]] void become(Strings command, const std::string& folder, const test::Scratch& home, Strings environment) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(creat(home.path("out").c_str(), 0600), STDOUT_FILENO);
  dup2(creat(home.path("err").c_str(), 0600), STDERR_FILENO);
  unsetenv("DISPLAY");
  unsetenv("WAYLAND_DISPLAY");
  environment.insert(environment.begin(),
                     {"XDG_CACHE_HOME=" + home.folder(), "XDG_RUNTIME_DIR=" + home.folder(), "SDL_VIDEODRIVER=x11",
                      "DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:"});
  for (std::string& setting : environment) putenv(setting.data());
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  if (chdir(folder.c_str()) == 0) execvp(arguments[0], arguments.data());
  std::perror(arguments[0]);
  _exit(127);
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Process::Process(const Strings& command, const std::string& folder, const Strings& environment) : id_(fork()) {
  if (id_ < 0) throw std::runtime_error("cannot start " + command[0]);
  if (id_ == 0) become(command, folder, home_, environment);
}

Process::~Process() { stop(SIGTERM); }

int Process::status() {
  if (status_) return *status_;
  int raw = 0;
  if (!eventually([&] { return waitpid(id_, &raw, WNOHANG) == id_; })) {
    kill(id_, SIGKILL);
    waitpid(id_, &raw, 0);
  }
  status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  return *status_;
}

int Process::stop(int signal) {
  if (!status_) kill(id_, signal);
  return status();
}

std::string Process::out() const { return read_file(home_, "out"); }
std::string Process::err() const { return read_file(home_, "err"); }

Process Program::start(Strings arguments, const Strings& environment) const {
  arguments.insert(arguments.begin(), LIMN_PROGRAM);
  return {arguments, folder.folder(), environment};
}

Picture Program::write_ramp() const {
  Picture ramp{256, 2, std::vector(512, Rgb{0, 0, 255})};
  for (size_t x = 0; x < 256; ++x) ramp.pixels[x] = {static_cast<uint8_t>(x), static_cast<uint8_t>(255 - x), 0};
  std::vector<uint8_t> bytes;
  for (const auto& [red, green, blue] : ramp.pixels) bytes.insert(bytes.end(), {red, green, blue, 255});
  folder.write("ramp.png", test::must(encode_png(bytes, {ramp.width, ramp.height})));
  return ramp;
}

std::string Program::read(std::string_view name) const { return read_file(folder, name); }

Picture Program::png(std::string_view name) const {
  const scene::Image image = test::must(assets::decode_image(read(name), name));
  Picture picture{image.width, image.height, std::vector<Rgb>(image.width * image.height)};
  for (size_t i = 0; i < picture.pixels.size(); ++i) std::memcpy(&picture.pixels[i], &image.pixels->at(4 * i), 3);
  return picture;
}

std::string Program::set_up_toy_car() const {
  const std::string model = test::corpus_path("gltf/ToyCar");
  if (model.empty()) return {};
  std::filesystem::create_directory_symlink(model, folder.path("ToyCar"));
  return test::must(FileResolver(test::source_path("tests/examples")).read("toy_car.limn"));
}

Strings Program::files() const {
  Strings names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.folder()))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace limn::app
