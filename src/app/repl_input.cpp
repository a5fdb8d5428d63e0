#include "app/repl_input.hpp"

#include <fmt/core.h>
#include <histedit.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <filesystem>
#include <utility>

#include "app/signals.hpp"
#include "rhi/device.hpp"

namespace limn::app {
namespace {

constexpr int history_size = 1000;
constexpr int tab_width = 8;
constexpr int usual_columns = 80;

}  // namespace

LineReader& LineReader::reader_of(EditLine* editor) {
  void* reader = nullptr;
  el_get(editor, EL_CLIENTDATA, &reader);
  return *static_cast<LineReader*>(reader);
}

LineReader::LineReader(Meanwhile meanwhile) : meanwhile_(std::move(meanwhile)) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return;
  std::setlocale(LC_CTYPE, "C.UTF-8");  // As all source is.
  history_ = history_init();
  HistEvent event;
  ::history(history_, &event, H_SETSIZE, history_size);
  ::history(history_, &event, H_SETUNIQUE, 1);
  if (const std::string folder = rhi::user_cache_folder(); !folder.empty()) {
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    history_path_ = folder + "/history";
    ::history(history_, &event, H_LOAD, history_path_.c_str());
  }

  editor_ = el_init("limn", stdin, stderr, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_HIST, ::history, history_);
  el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return reader_of(editor).prompt_.data(); });
  el_wset(
      editor_, EL_GETCFN, +[](EditLine* editor, wchar_t* key) {
        const std::optional<wchar_t> next = reader_of(editor).next_key();
        *key = next.value_or(0);
        return next ? 1 : -1;
      });
  for (const auto& [key, command] : {std::pair("^I", "ed-insert"),
                                     {"^R", "em-inc-search-prev"},
                                     {"^W", "ed-delete-prev-word"},
                                     {"\\e[3~", "ed-delete-next-char"},
                                     {"\\e[1;5C", "em-next-word"},
                                     {"\\e[1;5D", "ed-prev-word"}}) {
    el_set(editor_, EL_BIND, key, command, nullptr);
  }
  el_source(editor_, nullptr);
}

LineReader::~LineReader() {
  if (!on_terminal()) return;
  el_end(editor_);
  history_end(history_);
}

std::optional<char> LineReader::next_byte() {
  while (unread_.empty() && !ended_) {
    if (on_terminal()) {
      if (take_interrupt()) return std::nullopt;
      follow_terminal();
    }
    if (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 0) > 0) {
      const ssize_t count = ::read(STDIN_FILENO, buffer_.data(), buffer_.size());
      unread_ = {buffer_.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
      ended_ = count <= 0;
    } else {
      ended_ = !meanwhile_();
    }
  }
  if (unread_.empty()) return std::nullopt;
  return std::exchange(unread_, unread_.substr(1)).front();
}

std::optional<wchar_t> LineReader::next_key() {
  std::mbstate_t state{};
  while (const std::optional<char> byte = next_byte()) {
    wchar_t key = 0;
    const auto used = static_cast<ssize_t>(std::mbrtowc(&key, &*byte, 1, &state));
    if (used >= 0) return key;
    if (used == -1) state = {};
  }
  // The line is given up. It stays on the screen, with the cursor after it.
  erase_line();
  const LineInfo& line = *el_line(editor_);
  std::fputs(fmt::format("{}{}{}", prompt_, std::string_view(line.buffer, line.lastchar), ended_ ? "" : "^C").c_str(),
             stderr);
  return std::nullopt;
}

/// The window may be resized, and a shell that suspends and resumes the program leaves the terminal in its own mode.
void LineReader::follow_terminal() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const int columns = size.ws_col > 0 ? size.ws_col : usual_columns;
  if (std::exchange(columns_, columns) != columns) {
    el_resize(editor_);
    write(stderr, {});
  }
  if (termios mode{}; tcgetattr(STDIN_FILENO, &mode) == 0 && (mode.c_lflag & ICANON) != 0) {
    el_set(editor_, EL_PREP_TERM, 0);
    el_set(editor_, EL_PREP_TERM, 1);
    write(stderr, {});
  }
}

void LineReader::erase_line() {
  const LineInfoW& line = *el_wline(editor_);
  int rows = 0;
  auto column = static_cast<int>(prompt_.size());
  for (const wchar_t letter : std::wstring_view(line.buffer, line.cursor)) {
    column += letter == L'\t' ? tab_width - column % tab_width : std::max(wcwidth(letter), 0);
    if (letter != L'\n' && column < columns_) continue;
    ++rows;
    column = letter == L'\n' ? 0 : column - columns_;
  }
  std::fputs(fmt::format("\r{}\x1B[J", rows > 0 ? fmt::format("\x1B[{}A", rows) : "").c_str(), stderr);
}

LineReader::Outcome LineReader::read(std::string_view prompt, std::string& text) {
  if (!on_terminal()) {
    const size_t start = text.size();
    while (const std::optional<char> byte = next_byte()) {
      // A line ends with LF, CR or both.
      if (std::exchange(after_return_, *byte == '\r') && *byte == '\n') continue;
      text += after_return_ ? '\n' : *byte;
      if (text.back() == '\n') break;
    }
    return text.size() > start ? Outcome::line : Outcome::ended;
  }
  prompt_ = prompt;
  int count = 0;
  editing_ = true;
  const char* line = el_gets(editor_, &count);
  editing_ = false;
  if (line != nullptr) {
    text += line;
    return Outcome::line;
  }
  std::fputc('\n', stderr);
  return ended_ || count == 0 ? Outcome::ended : Outcome::cancelled;
}

void LineReader::remember(std::string_view entry) {
  const std::string trimmed(entry.substr(0, entry.find_last_not_of(" \t\r\n") + 1));
  if (!on_terminal() || trimmed.empty()) return;
  HistEvent event;
  ::history(history_, &event, H_ENTER, trimmed.c_str());
  if (!history_path_.empty()) ::history(history_, &event, H_SAVE, history_path_.c_str());
}

void LineReader::write(std::FILE* stream, std::string_view lines) {
  if (editing_) erase_line();
  std::fwrite(lines.data(), 1, lines.size(), stream);
  std::fflush(stream);
  if (editing_) el_set(editor_, EL_REFRESH);
}

}  // namespace limn::app
