#include "network/run/buffer.hpp"

#include <utility>

#include "support/aligned.hpp"

namespace tallynet::engine {
namespace {

constexpr std::size_t kMostKept = std::size_t{32} << 20U;

Buffer& spare() {
  thread_local Buffer buffer;
  return buffer;
}

}  // namespace

void* Buffer::reserve(std::size_t bytes) {
  if (bytes <= size()) return memory_.get();
  const std::size_t alignment = bytes >= kHugePage / 2 ? kHugePage : 4096;
  size_ = aligned_size(bytes, alignment);
  memory_.reset();
  memory_.reset(allocate_aligned(size_, alignment));
  return memory_.get();
}

Arena::Arena(std::size_t bytes, int threads)
    : buffer_(std::move(spare())), data_(buffer_.reserve(bytes)), most_kept_(threads * kMostKept) {}

Arena::~Arena() {
  if (buffer_.size() <= most_kept_) spare() = std::move(buffer_);
}

}  // namespace tallynet::engine
