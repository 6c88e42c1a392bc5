// Numbers distinct texts in the order they come.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/array.hpp"

namespace tallynet {

class Dictionary {
 public:
  /// Appends the number of each text to `codes`. Give a few hundred at a time: their slots are then
  /// fetched from memory together.
  void encode(std::span<const std::string_view> texts, Array<std::int32_t>& codes);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::string_view operator[](std::size_t code) const {
    return {bytes_.data() + starts_[code], starts_[code + 1] - starts_[code]};
  }

 private:
  /// With its length, the two ends of a text of up to 16 bytes tell it from any other.
  struct Slot {
    std::uint64_t head, tail;
    std::uint32_t hash;  ///< Of all of the text, plus its length.
    std::int32_t code;   ///< -1 if the slot is free.
  };

  static Slot slot_for(std::string_view text);
  std::int32_t code_of(std::string_view text, const Slot& sought);
  void grow();

  Array<Slot> slots_ = Array<Slot>(4, {0, 0, 0, -1});
  std::string bytes_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace tallynet
