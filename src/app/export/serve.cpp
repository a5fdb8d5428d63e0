#include <dlfcn.h>

#include <condition_variable>

#include "app/export/http/server.hpp"
#include "app/export/live_site.hpp"
#include "app/signals.hpp"
#include "base/fail.hpp"
#include "watch/watcher.hpp"

namespace limn::app {
namespace {

/// One save may come as several changes.
constexpr std::chrono::milliseconds rest(10);
/// A signal handler cannot wake a thread.
constexpr std::chrono::milliseconds signal_poll(100);

Result<std::unique_ptr<Server>> start_server(uint16_t port) {
  // It is never unloaded: its errors' ids are literals in it.
  void* module = dlopen("$ORIGIN/limn-http.so", RTLD_LAZY | RTLD_LOCAL);
  void* find = module ? dlsym(module, "limn_find_server") : nullptr;
  if (find) return reinterpret_cast<Server::Start* (*)()>(find)()(port);
  return fail_system("no-server", "serving needs limn-http.so beside the program, and cpp-httplib ({})", dlerror());
}

/// Carries paths on disk from the watcher's thread.
class Changes {
 public:
  void add(std::string_view path) {
    const std::scoped_lock lock(mutex_);
    paths_.emplace(path);
    added_.notify_one();
  }

  /// Gives none once the program is to stop.
  sketch::PathSet wait() {
    std::unique_lock lock(mutex_);
    while (paths_.empty() && !stop_requested()) added_.wait_for(lock, signal_poll);
    added_.wait_for(lock, rest, [] { return false; });
    return stop_requested() ? sketch::PathSet() : std::exchange(paths_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable added_;
  sketch::PathSet paths_;
};

/// Says only what is news.
class Terminal {
 public:
  void show(const std::vector<Diagnostic>& diagnostics) {
    std::string text;
    for (const Diagnostic& each : diagnostics) text += to_string(each);
    if (std::exchange(shown_, text) == text) return;
    for (const Diagnostic& each : diagnostics) report_to_author(each);
    if (diagnostics.empty()) fmt::print(stderr, "No errors.\n");
  }

 private:
  std::string shown_;
};

}  // namespace

Result<Status> serve(const ServeOptions& options) {
  LIMN_LET(Subject subject, Subject::open(options.site));
  LIMN_LET(const Bundles bundles, Bundles::find());
  LIMN_TRY(bundles.require_wasm_core("a page takes in saves by compiling them"));
  catch_stop_signals();  // First, since a page that goes away must not stop the program with SIGPIPE.
  LIMN_LET(const std::unique_ptr<Server> server, start_server(options.port));
  Changes changes;
  LIMN_LET(const auto watcher, watch::Watcher::create("", [&](std::string_view path) { changes.add(path); }));

  LiveSite site(subject, bundles, options.site.session.time_limit);
  Terminal terminal;
  sketch::PathSet suspects;
  for (bool first = true; !stop_requested(); first = false) {
    LIMN_LET(LiveSite::Edition edition, site.update(suspects));
    if (stop_requested()) break;
    server->publish(std::move(edition.files), std::move(edition.event));
    if (first) fmt::print(stderr, "Serving {} at http://127.0.0.1:{}/\n", subject.name, server->port());
    terminal.show(edition.diagnostics);

    std::vector<std::string> on_disk;
    for (const std::string& path : edition.paths) on_disk.push_back(subject.display_name(path));
    watcher->watch(std::move(on_disk));
    const sketch::PathSet changed = changes.wait();
    suspects = std::move(edition.paths);
    std::erase_if(suspects, [&](const std::string& path) { return !changed.contains(subject.display_name(path)); });
  }
  return Status::ok;
}

}  // namespace limn::app
