#include "network/diagram/node_table.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tallynet::diagram {

NodeTable::NodeTable(Effort& effort) : effort_(effort) { reserve(64); }

void NodeTable::reserve(std::size_t capacity) {
  constexpr std::size_t kMostNodes = std::size_t{1} << 30U;
  const std::size_t results = most_results(capacity);
  const auto bytes = static_cast<double>(capacity * (sizeof(Entry) + sizeof(std::uint32_t)) +
                                         results * sizeof(Memo<Literal>::Entry));
  if (capacity > kMostNodes) throw OutOfMemory{};
  effort_.take(bytes);  // The old arrays last until they are copied.
  effort_.bytes -= std::exchange(bytes_, bytes);

  entries_.resize(capacity);
  bucket_shift_ = std::countl_zero(std::uint64_t{capacity - 1});
  fill_buckets();
  most_results_ = results;
}

void NodeTable::fill_buckets() {
  buckets_.assign(entries_.size(), 0);
  for (std::uint32_t at = 1; at < size_; ++at) {
    entries_[at].next = std::exchange(buckets_[bucket(entries_[at].node)], at);
  }
}

void NodeTable::keep_only(std::span<Literal> roots) {
  // The buckets are filled anew at the end. Until then they hold marks, and then the new indices.
  Array<std::uint32_t>& places = buckets_;
  std::ranges::fill(places, 0);
  for (const Literal root : roots) places[node_of(root)] = 1;
  for (std::uint32_t at = size_ - 1; at > 0; --at) {
    const Node& node = entries_[at].node;
    if (places[at] != 0) places[node_of(node.low)] = places[node_of(node.high)] = 1;
  }
  places[0] = 0;
  const auto moved = [&](Literal edge) {
    return literal_of(places[node_of(edge)]) | sign_of(edge);
  };
  const std::uint32_t old_size = std::exchange(size_, 1);
  for (std::uint32_t at = 1; at < old_size; ++at) {
    if (places[at] == 0) continue;
    const Node node = entries_[at].node;
    entries_[size_].node = {node.level, moved(node.low), moved(node.high)};
    places[at] = size_++;
  }
  for (Literal& root : roots) root = moved(root);
  memo_.clear();
  fill_buckets();
}

}  // namespace tallynet::diagram
