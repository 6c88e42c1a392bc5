#include "boolean/ones.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "tallynet/errors.hpp"

namespace tallynet::boolean {

void CellRows::sort_by(int mode, std::size_t extent) {
  const std::size_t width = order + 1;
  std::vector<Index> starts(extent + 1);
  for (std::size_t at = mode; at < items.size(); at += width) ++starts[items[at] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> sorted(items.size());
  for (std::size_t at = 0; at < items.size(); at += width) {
    std::copy_n(&items[at], width, &sorted[width * starts[items[at + mode]]++]);
  }
  items = std::move(sorted);
}

Fibres::Fibres(const CellRows& sorted, int mode, std::size_t slices) : branches(sorted.order - 1) {
  const int levels = sorted.order - 1;
  const auto open = [&](int level, Index key) {
    const std::size_t start = level + 1 < levels ? branches[level + 1].size() : entries.size();
    branches[level].push_back({key, static_cast<Index>(start)});
  };
  const auto open_slices = [&](std::size_t count) {
    while (branches[0].size() < count) open(0, static_cast<Index>(branches[0].size()));
  };
  const std::size_t rows = sorted.size();
  entries.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const Index* cell = sorted[row];
    bool is_new = row == 0;
    for (int level = 0, other = mode + 1; level < levels; ++level, ++other) {
      if (other == sorted.order) other = 0;
      is_new = is_new || cell[other] != branches[level].back().key;
      if (is_new) level == 0 ? open_slices(cell[other] + 1) : open(level, cell[other]);
    }
    entries.push_back({cell[mode], cell[sorted.order]});
  }
  open_slices(slices + 1);
  for (int level = 1; level < levels; ++level) open(level, 0);
  heads = std::move(branches.back());
  branches.pop_back();
}

std::span<const Entry> Fibres::slice(Index index) const {
  Index first = index;
  Index last = index + 1;
  for (const std::vector<Head>& level : branches) {
    first = level[first].start;
    last = level[last].start;
  }
  return {entries.data() + heads[first].start, entries.data() + heads[last].start};
}

void check_count(std::size_t cells) {
  constexpr double kMostCells = std::numeric_limits<Index>::max();
  if (const auto given = static_cast<double>(cells); given >= kMostCells) {
    throw TooLarge("a Boolean model takes fewer than 2^31 - 1 ones or cells", given, kMostCells);
  }
}

Ones::Ones(const SparseTensor& tensor, Context& context)
    : order(tensor.order()), numbering(order), fibres(order) {
  check_count(tensor.nonzeros());
  const std::size_t total = tensor.nonzeros();
  count_ = static_cast<Index>(total);
  positions_.resize(total * order);
  fibre_lengths_.resize(total * order);
  CellRows rows{order, std::vector<Index>(total * (order + 1))};
  for (int mode = 0; mode < order; ++mode) {
    context.poll();
    cells *= shape.emplace_back(tensor.shape()[mode]);
    IndexSet used(total);
    for (std::size_t one = 0; one < total; ++one) used[one] = tensor.index(one, mode);
    numbering[mode] = Numbering(used);
    for (std::size_t one = 0; one < total; ++one) {
      Index* row = &rows.items[one * (order + 1)];
      row[mode] = positions_[one * order + mode].index = numbering[mode].number(used[one]);
      row[order] = static_cast<Index>(one);
    }
  }
  // The tensor is sorted by (i, j, k); one stable sort gives (k, i, j), and another (j, k, i).
  for (int mode = order - 1; mode >= 0; --mode) {
    context.poll();
    const Fibres& along = fibres[mode] = Fibres(rows, mode, extent(next(mode)));
    for (Index fibre = 0; fibre < along.count(); ++fibre) {
      for (const Entry& entry : along[fibre]) {
        const std::size_t place = std::size_t(entry.one) * order + mode;
        positions_[place].fibre = fibre;
        fibre_lengths_[place] = std::min<std::size_t>(along[fibre].size(), 255);
      }
    }
    context.poll();
    if (mode > 0) rows.sort_by(mode, extent(mode));
  }
}

std::span<const Entry> Ones::fibre_at(const Cell& cell, int mode) const {
  const Fibres& along = fibres[mode];
  int other = next(mode);
  Index head = cell[other];
  if (std::cmp_equal(head, extent(other))) return {};
  for (std::size_t depth = 0; depth < along.branches.size(); ++depth) {
    other = next(other);
    const Fibres::Head* heads = along.below(depth).data();
    const Fibres::Head* last = heads + along.branches[depth][head + 1].start;
    const Fibres::Head* found = std::ranges::lower_bound(heads + along.branches[depth][head].start,
                                                         last, cell[other], {}, &Fibres::Head::key);
    if (found == last || found->key != cell[other]) return {};
    head = static_cast<Index>(found - heads);
  }
  return along[head];
}

Block Ones::cell_block(Index one) const {
  Block block(order);
  for (int mode = 0; mode < order; ++mode) block[mode] = {at(one)[mode].index};
  return block;
}

Block Ones::fibre_block(Index one, int mode) const {
  Block block = cell_block(one);
  const auto fibre = fibre_through(one, mode);
  block[mode].resize(fibre.size());
  std::ranges::transform(fibre, block[mode].begin(), &Entry::index);
  return block;
}

Scanner::Scanner(const Ones& of, Context& context)
    : ones(of), context_(context), reached_(std::max(of.order - 3, 0)) {
  for (int mode = 0; mode < of.order; ++mode) places_.emplace_back(of.extent(mode));
}

const IndexSet& Scanner::last_branches(const Block& block, int mode) {
  int other = ones.next(mode);
  const IndexSet* parents = &block[other];
  for (std::size_t depth = 0; depth < reached_.size(); ++depth) {
    other = ones.next(other);
    IndexSet& children = reached_[depth];
    children.clear();
    for_children(ones.fibres[mode], depth, *parents, place(block[other], other),
                 [&](Index child) { children.push_back(child); });
    parents = &children;
  }
  return *parents;
}

std::int64_t Scanner::count_ones(const Block& block) {
  std::int64_t count = 0;
  for_ones(block, [&](Index /*one*/) { ++count; });
  return count;
}

}  // namespace tallynet::boolean
