#include "boolean/updates.hpp"

#include <utility>

namespace tallynet::boolean {
namespace {

double area_of(std::span<const Block> group, int mode) {
  double area = 0;
  for (const Block& block : group) area += static_cast<double>(row_area(block, mode));
  return area;
}

void count_fibre(Cover& cover, std::span<const Entry> fibre) {
  cover.scanner.steps += 2 * fibre.size();
  for (const auto [row, one] : fibre) cover.scanner.counter.add(row, cover.is_open(one));
}

/// The present rows, and the counted rows that could gain if each of the `unread` fibres held them
/// too.
IndexSet promising_rows(Cover& cover, const IndexSet& present, int mode, double needed,
                        double unread) {
  constexpr std::size_t kManyRows = 32;
  const Counter& counts = cover.scanner.counter;
  // A sparse row can still gain, if other blocks cover its zeros. Among many rows, most are there
  // by chance, and finding out would cost more than all the rest.
  const double fewest = counts.met().size() < kManyRows ? needed / 16 : std::max(needed / 2, 1.0);
  cover.scanner.spend(4 * counts.met().size());
  const Placed known = cover.scanner.place(present, mode);
  IndexSet fresh;
  for (const Index row : counts.met()) {
    const double count = counts[row];
    if (count <= std::min(needed - unread, fewest) || known.holds(row)) continue;
    if (count + unread > needed || !cover.blocks.holders(mode, row).empty()) fresh.push_back(row);
  }
  if (!std::ranges::is_sorted(fresh)) std::ranges::sort(fresh);
  return united(present, fresh);
}

/// Counts open ones by reading the fibres that cross the rows. A dense row shows in most of them,
/// so the longest ones, the hubs, are only searched for the rows that the others suggest.
IndexSet count_across(Cover& cover, std::span<const Block> group, int mode, double density) {
  constexpr std::size_t kLongFibre = 48;
  const Fibres& fibres = cover.ones.fibres[mode];
  Counter& counts = cover.scanner.counter;
  counts.reset(cover.ones.extent(mode));
  IndexSet hubs;
  for (const Block& block : group) {
    cover.scanner.for_fibres(block, mode, [&](Index fibre) {
      if (const Cover::Open open = cover.open_in(mode, fibre); open.count <= 1) {
        counts.add(open.indices, open.count);
      } else if (fibres[fibre].size() > kLongFibre) {
        hubs.push_back(fibre);
      } else {
        count_fibre(cover, fibres[fibre]);
      }
    });
  }
  const double needed = density * area_of(group, mode);
  const auto searched = std::min(hubs.size(), static_cast<std::size_t>((needed + 1) / 2));
  std::ranges::nth_element(hubs, hubs.begin() + searched, {}, [&](Index fibre) {
    return std::pair(-std::ssize(fibres[fibre]), fibre);
  });
  for (; hubs.size() > searched; hubs.pop_back()) count_fibre(cover, fibres[hubs.back()]);
  IndexSet promising = promising_rows(cover, group[0][mode], mode, needed, searched);
  if (searched == 0) return promising;
  const Placed wanted = cover.scanner.place(promising, mode);
  for (const Index fibre : hubs) {
    cover.scanner.spend(for_entries(wanted, fibres[fibre], [&](const Entry& entry) {
      counts.add(entry.index, cover.is_open(entry.one));
    }));
  }
  return promising;
}

/// Counts the open ones of given rows, by reading the fibres that run along them.
void count_along(Cover& cover, std::span<Block> group, int mode, IndexSet& rows) {
  Scanner& scanner = cover.scanner;
  scanner.counter.reset(cover.ones.extent(mode));
  for (Block& block : group) {
    const int along = along_rows(block, mode);
    const Placed side = scanner.place(block[along], along);
    block[mode].swap(rows);
    scanner.for_fibres(block, along, [&](Index fibre) {
      if (cover.open_in(along, fibre).count == 0) return;
      const auto entries = cover.ones.fibres[along][fibre];
      Index open = 0;
      scanner.steps +=
          for_entries(side, entries, [&](Entry entry) { open += cover.is_open(entry.one); });
      scanner.counter.add(cover.ones.at(entries[0].one)[mode].index, open);
    });
    block[mode].swap(rows);
  }
}

/// The blocks with only every `stride`-th index along their rows.
std::vector<Block> thinned(std::span<const Block> group, int mode, std::size_t stride) {
  std::vector<Block> sample;
  std::size_t at = stride / 2;
  for (const Block& block : group) {
    const int along = along_rows(block, mode);
    Block part(block.size());
    for (; at < block[along].size(); at += stride) part[along].push_back(block[along][at]);
    at -= block[along].size();
    if (part[along].empty()) continue;
    for (int across = 0; across < order_of(block); ++across) {
      if (across != mode && across != along) part[across] = block[across];
    }
    sample.push_back(std::move(part));
  }
  sample[0][mode] = group[0][mode];
  return sample;
}

/// The rows that might gain. Their open ones are left in the scanner's counter.
///
/// The fibres across long rows can hold most of the tensor, which would make a fit quadratic. So a
/// sample of those fibres suggests the rows.
IndexSet count_rows(Cover& cover, std::span<Block> group, int mode, double density) {
  const auto sampled = static_cast<std::size_t>(12 / std::min(density, 0.5));
  std::size_t length = 0;
  for (const Block& block : group) length += block[along_rows(block, mode)].size();
  if (length < 3 * sampled) return count_across(cover, group, mode, density);
  const std::vector<Block> sample = thinned(group, mode, length / sampled);
  IndexSet rows = count_across(cover, sample, mode, 0.7 * density);
  count_along(cover, group, mode, rows);
  return rows;
}

}  // namespace

IndexSet best_shared_side(Cover& cover, std::span<Block> group, int mode, double density) {
  IndexSet rows = count_rows(cover, group, mode, density);
  const Counter& counts = cover.scanner.counter;
  const double area = area_of(group, mode);
  // Covered cells are costly to find, and decide only the rows that are too sparse without them.
  IndexSet doubtful;
  for (const Index row : rows) {
    if (counts[row] > 0 && counts[row] <= density * area) doubtful.push_back(row);
  }
  std::vector<double> open_cells(doubtful.size(), area);
  for (Block& block : group.first(doubtful.empty() ? 0 : group.size())) {
    block[mode].swap(doubtful);
    const auto& covered_by_row = cover.blocks.covered_by_row(block, mode);
    block[mode].swap(doubtful);
    for (std::size_t at = 0; at < covered_by_row.size(); ++at) open_cells[at] -= covered_by_row[at];
  }
  std::size_t at = 0;
  std::erase_if(rows, [&](Index row) {
    const bool in_doubt = at < doubtful.size() && doubtful[at] == row;
    return counts[row] <= density * (in_doubt ? open_cells[at++] : area);
  });
  return rows;
}

std::int64_t update_side(Cover& cover, Block& block, int mode, double density) {
  block[mode] = best_shared_side(cover, {&block, 1}, mode, density);
  std::int64_t open_ones = 0;
  for (const Index row : block[mode]) open_ones += cover.scanner.counter[row];
  return open_ones;
}

CellCount alternate(Cover& cover, Block& block, int mode) {
  constexpr int kMostUpdates = 60;
  std::int64_t open_ones = 0;
  IndexSet before;
  for (int updates = 0, settled = 0; settled < order_of(block) && updates < kMostUpdates;
       ++updates) {
    before = block[mode];
    open_ones = update_side(cover, block, mode, cover.density());
    if (open_ones == 0) return {};
    settled = block[mode] == before ? settled + 1 : 1;
    mode = cover.ones.next(mode);
  }
  return cover.with_open_cells(block, open_ones, open_ones);
}

}  // namespace tallynet::boolean
