#include "boolean/ones.hpp"

#include <limits>
#include <numeric>
#include <string>

#include "tallynet/errors.hpp"

namespace tallynet::boolean {

std::vector<Numbered> sorted_by(const std::vector<Numbered>& cells, int mode, std::size_t extent) {
  std::vector<Index> starts(extent + 1);
  for (const Numbered& item : cells) ++starts[item.cell[mode] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Numbered> sorted(cells.size());
  for (const Numbered& item : cells) sorted[starts[item.cell[mode]]++] = item;
  return sorted;
}

Fibres::Fibres(const std::vector<Numbered>& sorted, int mode, std::size_t slices)
    : slice_starts(slices + 1) {
  entries.reserve(sorted.size());
  Index slice = -1;
  for (const auto& [cell, one] : sorted) {
    if (cell[next(mode)] != slice || cell[previous(mode)] != heads.back().key) {
      slice = cell[next(mode)];
      ++slice_starts[slice + 1];
      heads.push_back({cell[previous(mode)], static_cast<Index>(entries.size())});
    }
    entries.push_back({cell[mode], one});
  }
  heads.push_back({0, static_cast<Index>(entries.size())});
  std::partial_sum(slice_starts.begin(), slice_starts.end(), slice_starts.begin());
}

void check_count(std::size_t cells) {
  constexpr double kMostCells = std::numeric_limits<Index>::max();
  if (const auto given = static_cast<double>(cells); given >= kMostCells) {
    throw TooLarge("a Boolean model takes fewer than 2^31 - 1 ones or cells", given, kMostCells);
  }
}

void check_order(const SparseTensor& tensor) {
  if (tensor.order() != 3) {
    throw ModelError("a Boolean factorisation needs a tensor of three modes, not " +
                     std::to_string(tensor.order()));
  }
}

Ones::Ones(const SparseTensor& tensor, Context& context) {
  check_order(tensor);
  check_count(tensor.nonzeros());
  const Index* indices = tensor.indices().data();
  all.resize(tensor.nonzeros());
  for (int mode = 0; mode < 3; ++mode) {
    context.poll();
    shape[mode] = static_cast<double>(tensor.shape()[mode]);
    IndexSet used(all.size());
    for (std::size_t one = 0; one < all.size(); ++one) used[one] = indices[3 * one + mode];
    numbering[mode] = Numbering(used);
    for (Index one = 0; one < count(); ++one)
      all[one].cell[mode] = numbering[mode].number(used[one]);
  }
  // The tensor is sorted by (i, j, k); one stable sort gives (k, i, j), and another (j, k, i).
  std::vector<Numbered> cells(all.size());
  for (Index one = 0; one < count(); ++one) cells[one] = {all[one].cell, one};
  for (int mode = 2; mode >= 0; --mode) {
    context.poll();
    const Fibres& along = fibres[mode] = Fibres(cells, mode, extent(next(mode)));
    for (Index fibre = 0; fibre < along.count(); ++fibre) {
      for (const Entry& entry : along[fibre]) {
        all[entry.one].fibre[mode] = fibre;
        all[entry.one].crowd[mode] = std::min<std::size_t>(along[fibre].size(), 255);
      }
    }
    context.poll();
    if (mode > 0) cells = sorted_by(cells, mode, extent(mode));
  }
}

Block Ones::cell_block(Index one) const {
  const Cell& cell = all[one].cell;
  return {IndexSet{cell[0]}, IndexSet{cell[1]}, IndexSet{cell[2]}};
}

Block Ones::fibre_block(Index one, int mode) const {
  Block block = cell_block(one);
  const auto fibre = fibre_through(one, mode);
  block[mode].resize(fibre.size());
  std::ranges::transform(fibre, block[mode].begin(), &Entry::index);
  return block;
}

Scanner::Scanner(const Ones& of, Context& context) : ones(of), context_(context) {
  for (int mode = 0; mode < 3; ++mode) places_[mode].resize(of.extent(mode));
}

std::int64_t Scanner::count_ones(const Block& block) {
  std::int64_t count = 0;
  for_ones(block, [&](Index /*one*/) { ++count; });
  return count;
}

}  // namespace tallynet::boolean
