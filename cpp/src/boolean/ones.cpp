#include "boolean/ones.hpp"

#include <limits>
#include <numeric>
#include <string>

#include "tallynet/errors.hpp"

namespace tallynet::boolean {
namespace {

struct Numbered {
  Cell cell;
  Index one;
};

/// A stable counting sort.
std::vector<Numbered> sorted_by(const std::vector<Numbered>& cells, int mode, std::size_t extent) {
  std::vector<Index> starts(extent + 1);
  for (const Numbered& item : cells) ++starts[item.cell[mode] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Numbered> sorted(cells.size());
  for (const Numbered& item : cells) sorted[starts[item.cell[mode]]++] = item;
  return sorted;
}

void cut_into_fibres(const std::vector<Numbered>& sorted, int mode, Ones& ones) {
  Fibres& fibres = ones.fibres[mode];
  fibres.slice_starts.assign(ones.extent(next(mode)) + 1, 0);
  fibres.entries.reserve(sorted.size());
  Index slice = -1;
  for (const auto& [cell, one] : sorted) {
    if (cell[next(mode)] != slice || cell[previous(mode)] != fibres.heads.back().key) {
      slice = cell[next(mode)];
      ++fibres.slice_starts[slice + 1];
      fibres.heads.push_back({cell[previous(mode)], static_cast<Index>(fibres.entries.size())});
    }
    fibres.entries.push_back({cell[mode], one});
  }
  fibres.heads.push_back({0, ones.count()});
  for (Index fibre = 0; fibre < fibres.count(); ++fibre) {
    for (const Entry& entry : fibres[fibre]) {
      One& one = ones.all[entry.one];
      one.fibre[mode] = fibre;
      one.crowd[mode] = std::min<std::size_t>(fibres[fibre].size(), 255);
    }
  }
  std::partial_sum(fibres.slice_starts.begin(), fibres.slice_starts.end(),
                   fibres.slice_starts.begin());
}

}  // namespace

void check_order(const SparseTensor& tensor) {
  if (tensor.order() != 3) {
    throw ModelError("a Boolean factorisation needs a tensor of three modes, not " +
                     std::to_string(tensor.order()));
  }
}

Ones::Ones(const SparseTensor& tensor, Context& context) {
  check_order(tensor);
  constexpr double kMostOnes = std::numeric_limits<Index>::max();
  if (const auto given = static_cast<double>(tensor.nonzeros()); given >= kMostOnes) {
    throw TooLarge("a Boolean tensor must have fewer than 2^31 - 1 ones", given, kMostOnes);
  }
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
    cut_into_fibres(cells, mode, *this);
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
