#include "app/export/http/server.hpp"

#include <httplib.h>

#include "base/extension.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* address = "127.0.0.1";
/// Each open page holds one for its events, and up to six for a moment after it has fetched something.
constexpr size_t thread_count = 32;
/// Only a write shows that a page has gone.
constexpr std::chrono::seconds heartbeat(2);

/// Another name that leads here belongs to a site that wants to read the author's files. The port may be a tunnel's.
bool is_local(const std::string& host) {
  const std::string name = host.substr(0, host.rfind(':'));
  return name == address || name == "localhost";
}

const char* type_of(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == ".html") return "text/html; charset=utf-8";
  if (extension == ".js") return "text/javascript; charset=utf-8";
  return extension == ".wasm" ? "application/wasm" : "application/octet-stream";
}

class HttpServer final : public Server {
 public:
  HttpServer() {
    http_.new_task_queue = [] { return new httplib::ThreadPool(thread_count); };
    // By default it would share its port with another server.
    http_.set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_.set_tcp_nodelay(true);
    http_.set_keep_alive_timeout(1);
    http_.set_default_headers({{"Cache-Control", "no-store"},
                               {"Cross-Origin-Resource-Policy", "same-origin"},
                               {"X-Content-Type-Options", "nosniff"}});
    http_.set_pre_routing_handler([this](const Request& request, Response& response) {
      response.status = answer(request, response);
      return httplib::Server::HandlerResponse::Handled;
    });
  }

  ~HttpServer() override {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    news_.notify_all();
    http_.stop();
    if (thread_.joinable()) thread_.join();
  }

  Result<> listen(uint16_t port) {
    port_ = port == 0 ? http_.bind_to_any_port(address) : http_.bind_to_port(address, port) ? port : -1;
    if (port_ < 0) {
      return fail_system("cannot-listen", "cannot listen on port {}: {}; choose another with --port", port,
                         std::strerror(errno));
    }
    thread_ = std::thread([this] { http_.listen_after_bind(); });
    // Until then it cannot be stopped.
    while (!http_.is_running()) std::this_thread::yield();
    return {};
  }

  uint16_t port() const override { return port_; }

  void publish(Files files, std::string event) override {
    const std::scoped_lock lock(mutex_);
    files_ = std::move(files);
    event_ = std::move(event);
    news_.notify_all();
  }

 private:
  int answer(const Request& request, Response& response) {
    if (!is_local(request.get_header_value("Host"))) return 403;
    if (request.method != "GET" && request.method != "HEAD") return 405;
    if (request.path == "/events") {
      follow(response);
      return 200;
    }
    const std::string path = request.path == "/" ? "index.html" : request.path.substr(request.path.find('/') + 1);
    std::unique_lock lock(mutex_);
    news_.wait(lock, [&] { return !event_.empty() || stopping_; });
    const auto found = files_.find(path);
    if (found == files_.end()) return 404;
    if (const Bytes& bytes = found->second; !bytes->empty()) {
      // Unlike a body, what a provider gives is neither copied nor compressed.
      response.set_content_provider(
          bytes->size(), type_of(path), [bytes](size_t at, size_t size, httplib::DataSink& sink) {
            return at < bytes->size() && sink.write(bytes->data() + at, std::min(size, bytes->size() - at));
          });
    }
    return request.ranges.empty() ? 200 : 206;
  }

  void follow(Response& response) {
    response.set_chunked_content_provider(
        "text/event-stream", [this, sent = std::string()](size_t, httplib::DataSink& sink) mutable {
          std::unique_lock lock(mutex_);
          const bool is_news = news_.wait_for(lock, heartbeat, [&] { return event_ != sent || stopping_; });
          if (stopping_) return false;
          sent = event_;
          lock.unlock();
          const std::string message = is_news ? "retry: 500\ndata: " + sent + "\n\n" : ":\n";
          return sink.write(message.data(), message.size());
        });
  }

  httplib::Server http_;
  int port_ = 0;
  std::thread thread_;
  std::mutex mutex_;
  std::condition_variable news_;
  Files files_;
  std::string event_;
  bool stopping_ = false;
};

Result<std::unique_ptr<Server>> start(uint16_t port) {
  auto server = std::make_unique<HttpServer>();
  LIMN_TRY(server->listen(port));
  return server;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] Server::Start* limn_find_server() { return start; }

}  // namespace limn::app
