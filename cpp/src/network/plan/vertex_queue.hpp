// A priority queue of vertices whose scores change; std::priority_queue cannot move an entry.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tallynet::engine {

/// A tournament tree over keys that pack (late, score, vertex), so that updates do not branch.
class VertexQueue {
 public:
  explicit VertexQueue(std::size_t vertices)
      : first_leaf_(std::bit_ceil(vertices)), keys_(2 * first_leaf_, kAbsent) {}

  [[nodiscard]] bool empty() const { return keys_[1] == kAbsent; }

  /// Lower scores come first, and all `late` vertices last. Ties go to the lower vertex.
  void set(int vertex, bool late, float score) {
    const std::uint64_t rank =
        std::bit_cast<std::uint32_t>(std::max(0.0F, score)) | (late ? 1U << 31U : 0);
    put(vertex, rank << 32U | static_cast<std::uint32_t>(vertex));
  }

  int pop() {
    const auto vertex = static_cast<int>(static_cast<std::uint32_t>(keys_[1]));
    put(vertex, kAbsent);
    return vertex;
  }

 private:
  static constexpr std::uint64_t kAbsent = ~std::uint64_t{0};

  void put(int vertex, std::uint64_t key) {
    for (std::size_t at = first_leaf_ + vertex; at > 0 && keys_[at] != key; at /= 2) {
      keys_[at] = key;
      key = std::min(key, keys_[at ^ 1U]);
    }
  }

  std::size_t first_leaf_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace tallynet::engine
