// Uninitialised, aligned memory for tables.
#pragma once

#include <cstddef>
#include <memory>

#include "support/aligned.hpp"

namespace tallynet::engine {

class Buffer {
 public:
  /// At least `bytes`, whose earlier contents are lost if the buffer has to grow.
  void* reserve(std::size_t bytes);
  [[nodiscard]] std::size_t size() const { return memory_ ? size_ : 0; }

 private:
  struct Free {
    void operator()(void* memory) const { free_aligned(memory); }
  };
  std::unique_ptr<void, Free> memory_;
  std::size_t size_ = 0;
};

/// Borrows the buffer that this thread last used, since fresh pages cost more than a small query.
/// A large one is freed instead of being kept.
class Arena {
 public:
  /// `threads` will work in it, and each adds to the size that is worth keeping.
  Arena(std::size_t bytes, int threads);
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  [[nodiscard]] void* data() const { return data_; }

 private:
  Buffer buffer_;
  void* data_;
  std::size_t most_kept_;
};

}  // namespace tallynet::engine
