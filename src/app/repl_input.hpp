#pragma once

#include <array>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct editline;
struct history;

namespace limn::app {

/// Reads lines from standard input, and on a terminal lets the user edit them. It never blocks: while there is nothing
/// to read, it calls back. So one thread serves both the prompt and the frames.
class LineReader {
 public:
  /// Does other work for a moment. Returns false to end the input.
  using Meanwhile = std::function<bool()>;

  enum class Outcome : uint8_t { line, cancelled, ended };

  explicit LineReader(Meanwhile meanwhile);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  bool on_terminal() const { return editor_ != nullptr; }

  /// Appends a line to `text`, with its line end.
  Outcome read(std::string_view prompt, std::string& text);
  /// Drops what was pasted or typed ahead.
  void forget_unread() { unread_ = {}; }
  /// Adds to the history, which lasts from one run to the next.
  void remember(std::string_view entry);
  /// Writes whole lines above the one that is being edited.
  void write(std::FILE* stream, std::string_view lines);

 private:
  static LineReader& reader_of(editline* editor);

  std::optional<char> next_byte();
  std::optional<wchar_t> next_key();
  void follow_terminal();
  void erase_line();

  Meanwhile meanwhile_;
  editline* editor_ = nullptr;
  struct history* history_ = nullptr;
  std::string history_path_;
  std::string prompt_;
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
  int columns_ = 0;
  bool editing_ = false;
  bool ended_ = false;
  bool after_return_ = false;
};

}  // namespace limn::app
