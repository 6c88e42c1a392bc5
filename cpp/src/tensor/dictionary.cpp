#include "tensor/dictionary.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "support/random.hpp"

namespace tallynet {
namespace {

/// Set in the hash of a text that its ends do not cover.
constexpr std::uint32_t kLong = 1U << 31U;

std::uint64_t four_bytes(const char* first) {
  std::uint32_t word = 0;
  std::memcpy(&word, first, sizeof word);
  return word;
}

}  // namespace

inline Dictionary::Slot Dictionary::slot_for(std::string_view text) {
  const auto size = text.size();
  const char* first = text.data();
  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  if (size >= 4) {  // Overlapping reads serve every such length without a branch.
    const std::size_t step = std::min<std::size_t>(size / 8, 1) * 4;
    head = four_bytes(first) << 32U | four_bytes(first + step);
    tail = four_bytes(first + size - 4) << 32U | four_bytes(first + size - 4 - step);
  } else if (size > 0) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(first[at]); };
    head = byte(0) << 16U | byte(size / 2) << 8U | byte(size - 1);
  }
  auto hash = head * 0x9e3779b97f4a7c15ULL;
  for (std::size_t at = 8; at + 8 < size; at += 8) {
    hash = scramble(hash + (four_bytes(first + at) << 32U | four_bytes(first + at + 4)));
  }
  const auto mixed = static_cast<std::uint32_t>(scramble((hash ^ hash >> 32U) + tail) + size);
  return {head, tail, size > 16 ? mixed | kLong : mixed & ~kLong, -1};
}

inline std::int32_t Dictionary::code_of(std::string_view text, const Slot& sought) {
  const auto mask = slots_.size() - 1;
  auto at = sought.hash & mask;
  for (; slots_[at].code >= 0; at = (at + 1) & mask) {
    const auto& slot = slots_[at];
    if (slot.hash == sought.hash && slot.head == sought.head && slot.tail == sought.tail &&
        (text.size() <= 16 || (*this)[slot.code] == text)) {
      return slot.code;
    }
  }
  const auto fresh = static_cast<std::int32_t>(size());
  slots_[at] = {sought.head, sought.tail, sought.hash, fresh};
  starts_.push_back(bytes_.append(text).size());
  // A small table is kept emptier, since there a second probe costs more than the memory.
  if (size() * (size() < 1 << 13 ? 6 : 2) > slots_.size()) grow();
  return fresh;
}

void Dictionary::encode(std::span<const std::string_view> texts, Array<std::int32_t>& codes) {
  std::array<Slot, 128> sought;  // NOLINT(*-member-init): each is written before it is read.
  reserve_more(codes, texts.size());
  codes.resize(codes.size() + texts.size());
  auto* code = codes.data() + codes.size() - texts.size();
  while (!texts.empty()) {
    const auto count = std::min(texts.size(), sought.size());
    for (std::size_t at = 0; at < count; ++at) {
      sought[at] = slot_for(texts[at]);
      __builtin_prefetch(&slots_[sought[at].hash & (slots_.size() - 1)]);
    }
    for (std::size_t at = 0; at < count; ++at) *code++ = code_of(texts[at], sought[at]);
    texts = texts.subspan(count);
  }
}

void Dictionary::grow() {
  const auto old = std::exchange(slots_, Array<Slot>(slots_.size() * 2, {0, 0, 0, -1}));
  const auto mask = slots_.size() - 1;
  for (const auto& slot : old) {
    if (slot.code < 0) continue;
    auto at = slot.hash & mask;
    while (slots_[at].code >= 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace tallynet
