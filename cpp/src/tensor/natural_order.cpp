#include "tensor/natural_order.hpp"

#include <algorithm>
#include <utility>

#include "support/array.hpp"
#include "support/text.hpp"
#include "tensor/radix_sort.hpp"

namespace tallynet {
namespace {

/// Writes a key whose byte order is the natural order. Each number is written as its length and
/// then its digits, so "a9" gives "a19" and "a10" gives "a210". The length is in digits too, which
/// keeps a number's place among other characters. A key has at most 3/2 of the name's bytes,
/// plus 1.
char* write_key(std::string_view name, char* key) {
  for (std::size_t at = 0; at < name.size();) {
    if (!is_digit(name[at])) {
      *key++ = name[at++];
      continue;
    }
    while (at < name.size() && name[at] == '0') ++at;
    auto end = at;
    while (end < name.size() && is_digit(name[end])) ++end;
    auto length = end - at;
    for (; length >= 9; length -= 9) *key++ = '9';
    *key++ = static_cast<char>('0' + length);
    while (at < end) *key++ = name[at++];
  }
  return key;
}

struct Sorter {
  /// Each item ends in a name's position. Sorts by the first few bytes in which keys differ, and
  /// then each run that ties. A short or deeply nested run is sorted by comparing whole keys.
  void sort(std::span<std::uint64_t> items, int depth) const {
    const auto rows = low_bits(row_bits);
    if (items.size() <= 4 || depth == 8) {
      std::ranges::sort(
          items, {}, [&](auto item) { return std::pair(keys[item & rows], names[item & rows]); });
      return;
    }
    auto shared = keys[items[0] & rows];
    for (const auto item : items) {
      const auto key = keys[item & rows];
      if (key.starts_with(shared)) continue;
      shared = shared.substr(0, std::ranges::mismatch(shared, key).in1 - shared.begin());
    }
    for (auto& item : items) {
      std::uint64_t bytes = 0;
      int shift = 64;
      for (const unsigned char byte : keys[item & rows].substr(shared.size(), 8)) {
        bytes |= std::uint64_t{byte} << (shift -= 8);
      }
      item = (bytes & ~rows) | (item & rows);
    }
    radix_sort(items, row_bits, 64 - row_bits, context);
    for_ties(items, row_bits, [&](auto run) { sort(run, depth + 1); });
  }

  std::span<const std::string_view> names;
  std::span<const std::string_view> keys;
  int row_bits;
  Context& context;
};

}  // namespace

std::vector<std::int32_t> natural_order(std::span<const std::string_view> names,
                                        const Control& control) {
  Context context(control);
  std::size_t room = 0;
  for (const auto name : names) room += name.size() * 3 / 2 + 1;
  Array<char> bytes(room);
  Array<std::string_view> keys(names.size());
  Array<std::uint64_t> items(names.size());
  char* end = bytes.data();
  for (std::size_t at = 0; at < names.size(); ++at) {
    char* const first = std::exchange(end, write_key(names[at], end));
    keys[at] = {first, end};
    items[at] = at;
  }
  const int row_bits = bits_for(names.size());
  Sorter{names, keys, row_bits, context}.sort(items, 0);
  for (auto& item : items) item &= low_bits(row_bits);
  return {items.begin(), items.end()};
}

}  // namespace tallynet
