// Gives tables their offsets in an arena, before the arena exists.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace tallynet::engine {

class ArenaMap {
 public:
  /// Tables of up to `small` entries are never freed.
  explicit ArenaMap(std::size_t small) : small_(small) {}

  [[nodiscard]] std::size_t size() const { return end_; }

  std::size_t take(std::size_t entries) {
    if (entries > small_) return take_block(rounded(entries));
    if (page_.size < entries) page_ = {take_block(kPage), kPage};
    page_.size -= entries;
    page_.offset += entries;
    return page_.offset - entries;
  }

  /// Takes a place only if one that was given back is large enough.
  std::optional<std::size_t> reuse(std::size_t entries) {
    return entries > small_ ? take_free_block(rounded(entries)) : std::nullopt;
  }

  /// Starts again with no tables, and returns the size that the arena had reached.
  std::size_t clear() {
    forget_free_blocks();
    return std::exchange(end_, 0);
  }

  /// What has been given back so far is not handed out again.
  void forget_free_blocks() {
    free_.clear();
    page_ = {};
  }

  void give_back(std::size_t offset, std::size_t entries) {
    if (entries <= small_) return;
    auto block = free_.insert(std::ranges::lower_bound(free_, offset, {}, &Block::offset),
                              {offset, rounded(entries)});
    if (block != free_.begin() && block[-1].offset + block[-1].size == offset) {
      block[-1].size += block->size;
      block = free_.erase(block) - 1;
    }
    if (block + 1 != free_.end() && block->offset + block->size == block[1].offset) {
      block->size += block[1].size;
      free_.erase(block + 1);
    }
  }

 private:
  struct Block {
    std::size_t offset = 0;
    std::size_t size = 0;
  };
  static constexpr std::size_t kPage = 256;

  /// To whole cache lines.
  static std::size_t rounded(std::size_t entries) { return (entries + 7) / 8 * 8; }

  /// Best fit, which keeps small tables out of the gaps that large ones will need.
  std::optional<std::size_t> take_free_block(std::size_t size) {
    auto best = free_.end();
    for (auto block = free_.begin(); block != free_.end(); ++block) {
      if (block->size < size || (best != free_.end() && best->size <= block->size)) continue;
      best = block;
      if (best->size == size) break;
    }
    if (best == free_.end()) return std::nullopt;
    const std::size_t offset = best->offset;
    *best = {offset + size, best->size - size};
    if (best->size == 0) free_.erase(best);
    return offset;
  }

  std::size_t take_block(std::size_t size) {
    if (const auto offset = take_free_block(size)) return *offset;
    if (!free_.empty() && free_.back().offset + free_.back().size == end_) {
      end_ = free_.back().offset;
      free_.pop_back();
    }
    end_ += size;
    return end_ - size;
  }

  std::size_t small_;
  std::size_t end_ = 0;
  Block page_;
  std::vector<Block> free_;  ///< By offset.
};

}  // namespace tallynet::engine
