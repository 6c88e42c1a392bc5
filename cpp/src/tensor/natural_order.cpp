#include "tensor/natural_order.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "tensor/radix_sort.hpp"

namespace tallynet {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Spells each number by its length, then its digits, so that keys compare as bytes. The length
/// starts with a digit, and so keeps a number's place among other characters.
void append_key(std::string_view name, std::string& keys) {
  for (std::size_t at = 0; at < name.size();) {
    if (!is_digit(name[at])) {
      keys += name[at++];
      continue;
    }
    while (at < name.size() && name[at] == '0') ++at;
    auto end = at;
    while (end < name.size() && is_digit(name[end])) ++end;
    auto length = end - at;
    for (; length >= 9; length -= 9) keys += '9';
    keys += static_cast<char>('0' + length);
    while (at < end) keys += name[at++];
  }
}

}  // namespace

std::vector<std::int32_t> natural_order(std::span<const std::string_view> names,
                                        const Control& control) {
  Context context(control);
  std::string keys;
  std::vector<std::size_t> starts{0};
  for (const auto name : names) {
    append_key(name, keys);
    starts.push_back(keys.size());
  }
  const auto key = [&](std::size_t at) {
    return std::string_view(keys).substr(starts[at], starts[at + 1] - starts[at]);
  };
  std::size_t shared = keys.size();
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto first = key(0).substr(0, shared);
    shared = std::ranges::mismatch(first, key(at)).in1 - first.begin();
  }
  // The bytes after those that all keys share settle most of the order.
  const int row_bits = std::max(bits_for(names.size()), 1);
  const auto rows = low_bits(row_bits);
  std::vector<std::uint64_t> items(names.size());
  for (std::size_t at = 0; at < names.size(); ++at) {
    int shift = 64;
    for (const unsigned char byte : key(at).substr(shared, 8)) {
      items[at] |= std::uint64_t{byte} << (shift -= 8);
    }
    items[at] = (items[at] & ~rows) | at;
  }
  radix_sort(items, row_bits, 64 - row_bits, context);
  sort_ties(items, row_bits, context, [&](auto a, auto b) {
    return std::pair(key(a & rows), names[a & rows]) < std::pair(key(b & rows), names[b & rows]);
  });
  for (auto& item : items) item &= rows;
  return {items.begin(), items.end()};
}

}  // namespace tallynet
