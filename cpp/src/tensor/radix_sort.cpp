#include "tensor/radix_sort.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "support/array.hpp"

namespace tallynet {
namespace {

using Items = std::span<std::uint64_t>;

constexpr int kMostDigitBits = 11;
constexpr int kSplitBits = 6;
constexpr std::size_t kFewItems = 48;
constexpr std::size_t kCachedItems = 1 << 16;

using Ends = std::array<std::uint32_t, 1 << kMostDigitBits>;

/// Moves the items stably by one digit, and leaves where each digit's items end.
void distribute(Items from, Items to, int shift, int bits, Ends& ends) {
  const auto mask = low_bits(bits);
  std::fill_n(ends.begin(), mask + 1, 0);
  for (const auto item : from) ++ends[item >> shift & mask];
  std::exclusive_scan(ends.begin(), ends.begin() + mask + 1, ends.begin(), 0U);
  for (const auto item : from) to[ends[item >> shift & mask]++] = item;
}

/// Splits by the top digit until a part fits in the cache, then takes its digits from the bottom.
/// `result` is the start of `items` or of `spare`.
void sort_into(Items items, Items spare, std::uint64_t* result, int low, int bits,
               Context& context) {
  Ends ends;  // NOLINT(*-member-init): distribute fills what it uses.
  if (items.size() <= kFewItems) {
    std::ranges::sort(items);
  } else if (items.size() > kCachedItems && bits > kSplitBits) {
    context.poll();
    distribute(items, spare, low + bits - kSplitBits, kSplitBits, ends);
    for (std::size_t digit = 0, begin = 0; digit < 1U << kSplitBits; begin = ends[digit++]) {
      const auto count = ends[digit] - begin;
      sort_into(spare.subspan(begin, count), items.subspan(begin, count), result + begin, low,
                bits - kSplitBits, context);
    }
    return;
  } else {
    const int widest = std::min(bits_for(items.size()), kMostDigitBits);
    for (int passes = (bits + widest - 1) / widest; passes > 0; --passes) {
      const int digit = bits / passes;
      distribute(items, spare, low, digit, ends);
      std::swap(items, spare);
      low += digit;
      bits -= digit;
    }
  }
  if (items.data() != result) std::ranges::copy(items, result);
}

}  // namespace

void radix_sort(Items items, int row_bits, int key_bits, Context& context) {
  if (std::ranges::is_sorted(items)) return;
  Array<std::uint64_t> spare(items.size());
  sort_into(items, spare, items.data(), row_bits, key_bits, context);
}

}  // namespace tallynet
