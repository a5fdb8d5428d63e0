#include "watch/watcher.hpp"

#include <uv.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "base/fail.hpp"

namespace limn::watch {
namespace {

namespace fs = std::filesystem;

constexpr int max_links = 40;
constexpr uint64_t poll_interval_ms = 100;

/// A name in a folder. Folders are watched rather than files, since most editors replace the file when they save.
struct Step {
  std::string folder;  ///< Exists, and has no symbolic link in it.
  std::string name;
  uint64_t inode;  ///< The folder's.

  bool operator==(const Step&) const = default;
};

std::optional<uv_stat_t> status_of(const std::string& path) {
  uv_fs_t request;
  const int error = uv_fs_stat(nullptr, &request, path.c_str(), nullptr);
  const uv_stat_t status = request.statbuf;
  uv_fs_req_cleanup(&request);
  return error == 0 ? std::optional(status) : std::nullopt;
}

/// Every name that the system looks up to open an absolute path, as far as the first that is missing.
std::vector<Step> route_to(const fs::path& path) {
  std::vector<Step> route;
  std::vector<fs::path> ahead;
  const auto go_through = [&](const fs::path& names) {
    ahead.insert(ahead.end(), names.begin(), names.end());
    std::reverse(ahead.end() - std::distance(names.begin(), names.end()), ahead.end());
  };
  go_through(path);
  fs::path folder;
  for (int links = 0; !ahead.empty() && links < max_links;) {
    const fs::path name = std::move(ahead.back());
    ahead.pop_back();
    if (name.empty() || name == ".") continue;
    if (name == ".." || name.has_root_path()) {
      folder = name == ".." ? folder.parent_path() : folder / name;
      continue;
    }
    const std::optional<uv_stat_t> status = status_of(folder.string());
    if (!status || (status->st_mode & S_IFMT) != S_IFDIR) break;
    route.push_back({folder.string(), name.string(), status->st_ino});
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(folder / name, not_a_link);
    if (not_a_link) {
      folder /= name;
    } else {
      ++links;
      go_through(target);
    }
  }
  return route;
}

/// Differs once a file has been written or replaced.
using Stamp = std::array<int64_t, 4>;

Stamp stamp_of(const fs::path& path) {
  const uv_stat_t status = status_of(path.string()).value_or(uv_stat_t{});
  return {static_cast<int64_t>(status.st_ino), static_cast<int64_t>(status.st_size), status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

template <class UvHandle>
uv_handle_t* as_handle(UvHandle* handle) {
  return reinterpret_cast<uv_handle_t*>(handle);
}

}  // namespace

/// Everything but `requests_` belongs to the loop's thread.
class Watcher::Loop {
 public:
  Loop(fs::path root, OnChange on_change) : root_(std::move(root)), on_change_(std::move(on_change)) {}

  ~Loop() {
    if (!thread_.joinable()) return;
    post([](Requests& requests) { requests.stop = true; });
    thread_.join();
    uv_loop_close(&loop_);
  }

  /// Returns libuv's error code.
  int start() {
    if (const int error = uv_loop_init(&loop_)) return error;
    loop_.data = this;
    if (const int error = uv_async_init(&loop_, &wake_, [](uv_async_t* wake) { of(wake).serve_requests(); })) {
      uv_loop_close(&loop_);
      return error;
    }
    uv_check_init(&loop_, &after_events_);
    uv_check_start(&after_events_, [](uv_check_t* check) { of(check).report(); });
    uv_timer_init(&loop_, &poll_timer_);
    thread_ = std::thread([this] { uv_run(&loop_, UV_RUN_DEFAULT); });
    return 0;
  }

  void watch(std::vector<std::string> paths) {
    post([&](Requests& requests) { requests.paths = std::move(paths); });
  }

 private:
  struct Requests {
    std::optional<std::vector<std::string>> paths;
    bool stop = false;
  };

  struct File {
    std::vector<Step> route;
    bool changed = true;
    /// Set while the system refuses to watch the file's folder, say because the user has too many watches.
    std::optional<Stamp> polled;
  };

  struct Folder {
    uv_fs_event_t events;
    uint64_t inode;
    std::multimap<std::string, File*, std::less<>> files;  ///< By the name that their route takes here.
  };

  /// libuv needs a handle until it has finished closing.
  struct CloseFolder {
    void operator()(Folder* folder) const {
      uv_close(as_handle(&folder->events), [](uv_handle_t* events) { delete static_cast<Folder*>(events->data); });
    }
  };
  using FolderWatch = std::unique_ptr<Folder, CloseFolder>;

  template <class UvHandle>
  static Loop& of(UvHandle* handle) {
    return *static_cast<Loop*>(handle->loop->data);
  }

  template <class Edit>
  void post(Edit edit) {
    const std::scoped_lock lock(mutex_);
    edit(requests_);
    uv_async_send(&wake_);
  }

  void serve_requests() {
    std::unique_lock lock(mutex_);
    Requests requests = std::exchange(requests_, {});
    lock.unlock();
    if (requests.stop) {
      folders_.clear();
      for (uv_handle_t* handle : {as_handle(&wake_), as_handle(&after_events_), as_handle(&poll_timer_)}) {
        uv_close(handle, nullptr);
      }
    } else if (requests.paths) {
      const std::set<std::string> wanted(requests.paths->begin(), requests.paths->end());
      std::erase_if(files_, [&](const auto& file) { return !wanted.contains(file.first); });
      for (const std::string& path : wanted) files_.try_emplace(path);
      watch_routes();
      any_changed_ = true;
    }
  }

  static void on_event(uv_fs_event_t* events, const char* name, int /*kind*/, int /*status*/) {
    Loop& loop = of(events);
    const auto& files = static_cast<Folder*>(events->data)->files;
    auto [first, last] = name ? files.equal_range(std::string_view(name)) : std::pair(files.begin(), files.end());
    for (; first != last; ++first) {
      File& file = *first->second;
      file.changed = loop.any_changed_ = true;
      // A folder that was removed and made again may have its old inode, but the watch on it has ended.
      const auto step = std::ranges::find(file.route, first->first, &Step::name);
      loop.folder_replaced_ |= step != file.route.end() && step + 1 != file.route.end();
    }
  }

  void poll() {
    for (auto& [path, file] : files_) {
      if (!file.polled) continue;
      const Stamp stamp = stamp_of(root_ / path);
      if (std::exchange(*file.polled, stamp) != stamp) file.changed = any_changed_ = true;
    }
    report();
  }

  /// The watches are brought up to date first, so any change after the callback has read a file is seen.
  void report() {
    if (!std::exchange(any_changed_, false)) return;
    if (std::exchange(folder_replaced_, false)) {
      folders_.clear();
      for (auto& [path, file] : files_) file = {};
    }
    while (update_routes()) watch_routes();
    for (auto& [path, file] : files_) {
      if (std::exchange(file.changed, false)) on_change_(path);
    }
  }

  /// Returns whether any route differs.
  bool update_routes() {
    bool differs = false;
    for (auto& [path, file] : files_) {
      if (!file.changed) continue;
      std::vector<Step> route = route_to(root_ / path);
      differs |= route != file.route;
      file.route = std::move(route);
    }
    return differs;
  }

  void watch_routes() {
    for (auto& [path, folder] : folders_) folder->files.clear();
    bool polling = false;
    for (auto& [path, file] : files_) {
      bool last_is_watched = true;
      for (const Step& step : file.route) {
        Folder& folder = folder_for(step);
        folder.files.emplace(step.name, &file);
        last_is_watched = uv_is_active(as_handle(&folder.events)) != 0;
      }
      if (last_is_watched) {
        file.polled.reset();
      } else if (!file.polled) {
        file.polled = stamp_of(root_ / path);
      }
      polling |= !last_is_watched;
    }
    std::erase_if(folders_, [](const auto& folder) { return folder.second->files.empty(); });
    uv_timer_stop(&poll_timer_);
    if (polling) uv_timer_start(&poll_timer_, [](uv_timer_t* timer) { of(timer).poll(); }, 0, poll_interval_ms);
  }

  Folder& folder_for(const Step& step) {
    FolderWatch& folder = folders_[step.folder];
    if (!folder || folder->inode != step.inode) {
      folder.reset(new Folder{.inode = step.inode});
      uv_fs_event_init(&loop_, &folder->events);
      folder->events.data = folder.get();
      uv_fs_event_start(&folder->events, on_event, step.folder.c_str(), 0);
    }
    return *folder;
  }

  fs::path root_;
  OnChange on_change_;
  std::mutex mutex_;
  Requests requests_;

  uv_loop_t loop_{};
  uv_async_t wake_{};
  uv_check_t after_events_{};
  uv_timer_t poll_timer_{};
  std::map<std::string, File> files_;
  std::map<std::string, FolderWatch> folders_;
  bool any_changed_ = false;
  bool folder_replaced_ = false;
  std::thread thread_;
};

Result<std::unique_ptr<Watcher>> Watcher::create(std::string_view folder, OnChange on_change) {
  std::error_code error;
  fs::path root = fs::absolute(folder.empty() ? "." : folder, error);
  if (error) return fail_system("cannot-watch", "cannot watch '{}' for changes: {}", folder, error.message());
  auto loop = std::make_unique<Loop>(std::move(root), std::move(on_change));
  if (const int code = loop->start()) {
    return fail_system("cannot-watch", "cannot watch '{}' for changes: {}", folder, uv_strerror(code));
  }
  return std::unique_ptr<Watcher>(new Watcher(std::move(loop)));
}

Watcher::Watcher(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}
Watcher::~Watcher() = default;

void Watcher::watch(std::vector<std::string> paths) { loop_->watch(std::move(paths)); }

}  // namespace limn::watch
