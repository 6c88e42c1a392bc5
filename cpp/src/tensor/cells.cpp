#include "tensor/cells.hpp"

#include <algorithm>
#include <utility>

#include "tallynet/errors.hpp"
#include "tensor/radix_sort.hpp"

namespace tallynet {
namespace {

/// Whether each row comes after the one before it.
bool rows_rise(std::span<const std::int32_t> indices, std::size_t order) {
  for (auto row = order; row < indices.size(); row += order) {
    bool later = false;
    for (auto at = row + order; at-- > row;) {  // No branch, since none could be predicted.
      later = indices[at] + static_cast<std::int32_t>(later) > indices[at - order];
    }
    if (!later) return false;
  }
  return true;
}

Cells without_zeros(Array<std::int32_t> indices, std::span<const double> values,
                    std::size_t order) {
  Cells cells{std::move(indices), {values.begin(), values.end()}};
  if (values.empty()) cells.values.assign(cells.indices.size() / order, 1);
  std::size_t kept = std::ranges::find(cells.values, 0) - cells.values.begin();
  for (auto row = kept; row < values.size(); ++row) {
    for (std::size_t mode = 0; mode < order; ++mode) {
      cells.indices[kept * order + mode] = cells.indices[row * order + mode];
    }
    cells.values[kept] = values[row];
    kept += static_cast<std::size_t>(values[row] != 0);
  }
  cells.values.resize(kept);
  return cells;
}

/// A cell as one number: its indices side by side, then its row if that is needed.
struct Packing {
  Packing(std::span<const std::int32_t> shape, std::size_t cells, bool valued) {
    for (const auto size : shape) key_bits += bits.emplace_back(bits_for(size));
    row_bits = valued || key_bits > 63 ? bits_for(cells) : 0;
    whole = key_bits + row_bits < 64;
    key_bits = std::min(key_bits, 63 - row_bits);
  }

  [[nodiscard]] Array<std::uint64_t> pack(std::span<const std::int32_t> indices,
                                          Context& context) const {
    const auto order = bits.size();
    Array<std::uint64_t> items;
    items.reserve(indices.size() / order);
    for_runs(indices.size() / order, context, [&](std::size_t begin, std::size_t end) {
      items.resize(end);
      int left = key_bits;
      for (std::size_t mode = 0; mode < order && left > 0; ++mode) {
        const int cut = std::max(bits[mode] - left, 0);
        left -= bits[mode] - cut;
        const int shift = left + row_bits;
        for (auto row = begin; row < end; ++row) {
          items[row] |= static_cast<std::uint64_t>(indices[row * order + mode] >> cut) << shift;
        }
      }
      for (auto row = begin; row < end && row_bits > 0; ++row) items[row] |= row;
    });
    return items;
  }

  void unpack(std::span<const std::uint64_t> items, std::int32_t* indices, Context& context) const {
    const auto order = bits.size();
    for_runs(items.size(), context, [&](std::size_t begin, std::size_t end) {
      int shift = key_bits + row_bits;
      for (std::size_t mode = 0; mode < order; ++mode) {
        shift -= bits[mode];
        const auto mask = low_bits(bits[mode]);
        for (auto row = begin; row < end; ++row) {
          indices[row * order + mode] = static_cast<std::int32_t>(items[row] >> shift & mask);
        }
      }
    });
  }

  std::vector<int> bits;  ///< Of each mode.
  int key_bits = 0;
  int row_bits = 0;
  bool whole = true;  ///< False if the key holds only the first indices.
};

void add(double& sum, double value) {
  sum += value;
  if (sum > SparseTensor::kLargestValue) throw ModelError("a cell adds up to over 1e50");
}

/// Where there are about as many items as keys, or more, a table of all keys takes the place of
/// sorting.
Array<double> add_in_table(Array<std::uint64_t>& items, std::span<const double> values,
                           const Packing& packing) {
  Array<double> sums(std::size_t{1} << packing.key_bits);
  for (std::size_t at = 0; at < items.size(); ++at) {
    add(sums[items[at] >> packing.row_bits], values.empty() ? 1 : values[at]);
  }
  items.clear();
  for (std::size_t key = 0; key < sums.size(); ++key) {
    if (sums[key] == 0) continue;
    sums[items.size()] = sums[key];
    items.push_back(key << packing.row_bits);
  }
  sums.resize(items.size());
  return sums;
}

/// Leaves one of each run of sorted items that are the `same`, and returns the runs' sums.
template <class Same>
Array<double> add_runs(Array<std::uint64_t>& items, std::span<const double> values, int row_bits,
                       const Same& same) {
  // The values are scattered. A loop that only fetches them lets their cache misses overlap.
  Array<double> sums(items.size(), 1);
  for (std::size_t at = 0; at < values.size(); ++at) {
    sums[at] = values[items[at] & low_bits(row_bits)];
  }
  std::size_t kept = 0;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (sums[at] == 0) continue;
    if (kept > 0 && same(items[kept - 1], items[at])) {
      add(sums[kept - 1], sums[at]);
    } else {
      sums[kept] = sums[at];
      items[kept++] = items[at];
    }
  }
  items.resize(kept);
  sums.resize(kept);
  return sums;
}

Cells sorted(Array<std::int32_t> indices, std::span<const double> values,
             std::span<const std::int32_t> shape, Context& context) {
  const auto order = shape.size();
  const Packing packing(shape, indices.size() / order, !values.empty());
  const int row_bits = packing.row_bits;
  auto items = packing.pack(indices, context);
  const bool few_keys = packing.key_bits <= bits_for(items.size());
  if (!few_keys) radix_sort(items, row_bits, packing.key_bits, context);
  const auto same_key = [=](auto a, auto b) { return (a ^ b) >> row_bits == 0; };
  if (packing.whole) {
    auto sums = few_keys ? add_in_table(items, values, packing)
                         : add_runs(items, values, row_bits, same_key);
    packing.unpack(items, indices.data(), context);
    return {std::move(indices), std::move(sums)};
  }
  const auto cell = [&](std::uint64_t item) {
    return std::span(&indices[(item & low_bits(row_bits)) * order], order);
  };
  std::uint32_t comparisons = 0;
  const auto less = [&](std::uint64_t a, std::uint64_t b) {
    if (++comparisons % (1U << 18U) == 0) context.poll();
    return std::ranges::lexicographical_compare(cell(a), cell(b));
  };
  for_ties(items, row_bits, [&](auto run) {
    if (!std::ranges::is_sorted(run, less)) std::ranges::stable_sort(run, less);
  });
  Cells cells{{}, add_runs(items, values, row_bits, [&](auto a, auto b) {
                return same_key(a, b) && std::ranges::equal(cell(a), cell(b));
              })};
  cells.indices.resize(items.size() * order);
  for (std::size_t at = 0; at < items.size(); ++at) {
    std::ranges::copy(cell(items[at]), &cells.indices[at * order]);
  }
  return cells;
}

}  // namespace

Cells add_up(Array<std::int32_t> indices, std::span<const double> values,
             std::span<const std::int32_t> shape, Context& context) {
  const bool in_order = rows_rise(indices, shape.size());
  auto cells = in_order ? without_zeros(std::move(indices), values, shape.size())
                        : sorted(std::move(indices), values, shape, context);
  cells.indices.resize(cells.values.size() * shape.size());
  if (2 * cells.indices.size() < cells.indices.capacity()) {
    cells.indices.shrink_to_fit();
    cells.values.shrink_to_fit();
  }
  return cells;
}

}  // namespace tallynet
