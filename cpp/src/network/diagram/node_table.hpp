// The nodes of a decision diagram while it is built, each stored once, and a cache of results.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "network/diagram/circuit.hpp"
#include "network/diagram/effort.hpp"
#include "network/diagram/memo.hpp"

namespace tallynet::diagram {

/// A decision on the variable of a level. Levels count upwards from the constant's, which is 0.
struct Node {
  std::uint32_t level = 0;
  Literal low = kFalse;
  Literal high = kFalse;
};

/// The functions that an edge to `node` leaves when the variable of `level` is off and on.
inline std::array<Literal, 2> branches(Literal edge, const Node& node, std::uint32_t level) {
  if (node.level != level) return {edge, edge};
  return {node.low ^ sign_of(edge), node.high ^ sign_of(edge)};
}

class NodeTable {
 public:
  explicit NodeTable(Effort& effort);
  ~NodeTable() { effort_.bytes -= bytes_; }
  NodeTable(const NodeTable&) = delete;
  NodeTable& operator=(const NodeTable&) = delete;

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] Node operator[](Literal edge) const { return entries_[node_of(edge)].node; }

  /// The edge to this node, which is added if it is new. A node comes after its children.
  Literal find(Node node) {
    if (size_ == entries_.size()) reserve(2 * entries_.size());
    std::uint32_t& first = buckets_[bucket(node)];
    // Nothing points to the newest node yet, so a parent of it needs no search.
    const bool is_new = node_of(std::max(node.low, node.high)) + 1 == size_;
    for (std::uint32_t at = is_new ? 0 : first; at != 0; at = entries_[at].next) {
      const Node& other = entries_[at].node;
      if (other.low == node.low && other.high == node.high && other.level == node.level) {
        return literal_of(at);
      }
    }
    entries_[size_] = {node, first};
    first = size_;
    return literal_of(size_++);
  }

  /// Each table serves one operation on two edges, and caches its results.
  [[nodiscard]] const Literal* recall(Literal f, Literal g) const { return memo_.find(f, g); }
  Literal remember(Literal f, Literal g, Literal result) {
    return memo_.store(f, g, result, most_results_);
  }

  /// Starts to fetch from memory what an operation on these edges will read first.
  void prefetch(Literal left, Literal right) const {
    memo_.prefetch(left, right);
    __builtin_prefetch(&entries_[node_of(left)]);
    __builtin_prefetch(&entries_[node_of(right)]);
  }

  /// Drops the nodes that no root leads to, and renumbers the rest and the roots.
  void keep_only(std::span<Literal> roots);

 private:
  struct Entry {
    Node node;
    std::uint32_t next = 0;  ///< In the same bucket.
  };

  [[nodiscard]] std::size_t bucket(Node node) const {
    return (hash_of(node.low, node.high) + node.level * 0xbf58476d1ce4e5b9ULL) >> bucket_shift_;
  }
  void reserve(std::size_t capacity);
  void fill_buckets();

  Effort& effort_;
  double bytes_ = 0;
  std::uint32_t size_ = 1;
  Array<Entry> entries_;
  Array<std::uint32_t> buckets_;
  Memo<Literal> memo_;
  std::size_t most_results_ = 0;
  unsigned bucket_shift_ = 0;
};

}  // namespace tallynet::diagram
