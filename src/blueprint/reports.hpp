#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "limn/result.hpp"

/// How GPU code prints, fails an assertion or gives up on a loop. It writes only numbers, into one buffer that all the
/// sites of a submission share, and the runtime makes text of them.
namespace limn {

/// The words of that buffer, which starts as zeros. Each of its two areas holds records end to end.
struct ReportBuffer {
  static constexpr uint32_t lines_printed = 0;  ///< Also those that found no room.
  static constexpr uint32_t line_words_taken = 1;
  static constexpr uint32_t fault_words_taken = 2;
  /// The complement of the least order so far, for each kind of fault. Only one that lowers it is recorded.
  static constexpr uint32_t first_assertion = 3;
  static constexpr uint32_t longest_loop = 4;

  static constexpr uint32_t faults = 8;
  static constexpr uint32_t lines = 4096;
  static constexpr uint32_t words = lines + 65536;
  static constexpr uint32_t max_lines = 4096;
};

struct ReportRecord {
  static constexpr uint32_t message = 0;  ///< Counts from 1.
  static constexpr uint32_t run = 1;      ///< What the primitive `reports` gave just before the site.
  /// The invocation's place in its site. For a loop, the complement of the turns that it had taken.
  static constexpr uint32_t order = 2;
  static constexpr uint32_t values = 3;
  static constexpr uint32_t max_value_words = 1024;
};

enum class MessageKind : uint8_t { print, assertion, endless_loop };

struct MessagePiece {
  enum class Kind : uint8_t {
    text,    ///< `text` itself.
    value,   ///< `text` names the program's export that takes the value's words and gives a string.
    string,  ///< One word, which the primitive `report_string` gave.
  };

  Kind kind;
  std::string text;
  uint32_t words = 0;
};

struct Message {
  MessageKind kind;
  Place place;
  std::vector<MessagePiece> pieces;
  uint32_t words = 0;  ///< Of all its pieces.
};

/// What one site can report.
struct Reporting {
  uint32_t binding = 0;  ///< Of the buffer.
  std::vector<Message> messages;
};

}  // namespace limn
