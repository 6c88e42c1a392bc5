#include "network/run/terms.hpp"

#include <algorithm>
#include <utility>

namespace tallynet::engine {

void Terms::wrap(const Loop& loop) {
  // The loop's own pairs, bucketed by output index.
  thread_local std::vector<std::uint32_t> ends;
  thread_local std::vector<Pair> own;
  thread_local Terms inner;
  ends.assign(loop.size[2] + 1, 0);
  loop.for_each_term([&](const std::array<int, 3>& at) { ++ends[at[2] + 1]; });
  for (int i = 0; i < loop.size[2]; ++i) ends[i + 1] += ends[i];
  own.resize(ends.back());
  loop.for_each_term([&](const std::array<int, 3>& at) {
    const Triple offsets = loop.offsets(at);
    own[ends[at[2]]++] = {static_cast<std::uint32_t>(offsets[0]),
                          static_cast<std::uint32_t>(offsets[1])};
  });

  inner.rows = rows;
  inner.pairs = pairs;
  rows.resize(inner.rows.size() * loop.size[2]);
  pairs.resize(inner.pairs.size() * own.size());
  Row* row = rows.data();
  Pair* pair = pairs.data();
  for (int i = 0; i < loop.size[2]; ++i) {
    const auto outer = std::span(own).first(ends[i]).subspan(i == 0 ? 0 : ends[i - 1]);
    for (std::size_t r = 0; r < inner.rows.size(); ++r) {
      const std::span<const Pair> nested = inner.of(r);
      for (const Pair& a : outer) {
        for (const Pair& b : nested) *pair++ = {a.x + b.x, a.y + b.y};
      }
      *row++ = {static_cast<std::uint32_t>(inner.rows[r].out + i * loop.stride[2]),
                static_cast<std::uint32_t>(pair - pairs.data())};
    }
  }
}

std::span<Product> list_products(std::span<const Loop> loops, std::vector<Product>& products) {
  const auto room = static_cast<std::size_t>(terms_of(loops));
  if (products.size() < room) products.resize(std::max(room, 2 * products.size()));
  Product* const list = products.data();
  list[0] = 0;
  std::size_t count = 1;
  // Summed loops go outermost, so that neighbouring products do not wait for the same entry.
  for (const bool summed : {false, true}) {
    for (const Loop& loop : loops) {
      if ((loop.convolves() || loop.size[2] == 1) != summed) continue;
      if (!loop.convolves()) {
        const Product step = make_product(loop.stride);
        const std::size_t end = count * loop.length();
        Product shift = step;
        for (Product* to = list + count; to != list + end; to += count, shift += step) {
          for (std::size_t i = 0; i < count; ++i) to[i] = list[i] + shift;
        }
        count = end;
        continue;
      }
      std::size_t blocks = 0;
      Product first_shift = 0;
      loop.for_each_run(
          [&](const std::array<int, 3>& at, const std::array<int, 3>& steps, int length) {
            Product shift = make_product(loop.offsets(at));
            const Product step = make_product(loop.offsets(steps));
            for (; length > 0; --length, shift += step, ++blocks) {
              if (blocks == 0) first_shift = shift;
              for (std::size_t i = 0; blocks > 0 && i < count; ++i)
                list[blocks * count + i] = list[i] + shift;
            }
          });
      for (std::size_t i = 0; i < count; ++i) list[i] += first_shift;
      count *= blocks;
    }
  }
  return {list, count};
}

}  // namespace tallynet::engine
