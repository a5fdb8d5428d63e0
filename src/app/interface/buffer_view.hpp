#pragma once

#include <vector>

#include "sites/executor.hpp"

namespace limn::sites {
struct Buffer;
}

namespace limn::app {

/// Shows some elements of a buffer as a table. Only those are read back, however long the buffer is.
class BufferView {
 public:
  explicit BufferView(sites::Executor& executor) : executor_(executor) {}
  BufferView(const BufferView&) = delete;
  BufferView& operator=(const BufferView&) = delete;
  ~BufferView() { forget(); }

  void show(const sites::Buffer& buffer);
  /// Within a frame: takes what has arrived, and asks for what was laid out.
  void fetch(sites::Buffer& buffer);
  /// For another buffer.
  void forget();

 private:
  /// Elements as they lie on the device.
  struct Page {
    uint64_t layout = 0;
    uint32_t first = 0;
    std::vector<Word> header;  ///< Of an append list.
    std::vector<Word> words;
  };

  void show_table(const sites::Buffer& buffer, uint32_t end);
  engine::ReadbackId ask(sites::Buffer& buffer, size_t first_word, std::span<Word> words);
  bool receive(engine::ReadbackId& readback, std::span<Word> words);

  sites::Executor& executor_;
  int32_t first_ = 0;
  Page shown_;
  Page coming_;
  engine::ReadbackId header_readback_;
  engine::ReadbackId words_readback_;
};

}  // namespace limn::app
