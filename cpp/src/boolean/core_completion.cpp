// Finds the cells that a Tucker core lacks. Each open one votes for cells that would cover it.
#include <cmath>
#include <utility>

#include "boolean/tucker_moves.hpp"

namespace tallynet::boolean {
namespace {

class Ballot {
 public:
  Ballot(TuckerModel& model, Random& random)
      : model_(model),
        cover_(model.cover),
        // In a large tensor each one has fewer votes.
        most_(static_cast<std::size_t>(std::clamp(
            std::pow(2e7 / std::max(cover_.ones.count(), 1), 1.0 / model.order()), 2.0, 16.0))),
        turn_(random.bits()),
        cell_(model.order()) {}

  /// Counts the votes for the cells that have this column in the first mode.
  void count_from(Index column) {
    const Fibres& fibres = cover_.ones.fibres.back();
    IndexSet open;
    for (const Index row : model_.column(0, column)) {
      const auto some = some_of(model_.holders(0, row), 2 * most_, turn_);
      if (std::ranges::find(some, column) == some.end()) continue;
      for (const Entry& entry : fibres.slice(row)) {
        if (cover_.is_open(entry.one)) open.push_back(entry.one);
      }
      cover_.scanner.spend(fibres.slice(row).size());
    }
    cover_.scanner.spend(2 * most_ * open.size());
    cell_[0] = column;
    // Even with every vote, a larger block would be too sparse.
    most_cells_ = 2.0 * static_cast<double>(open.size()) / cover_.density();
    count(1, open, static_cast<double>(model_.column(0, column).size()));
  }

  std::vector<std::pair<double, Cell>> promising;  ///< Minus its gain, and the cell.

 private:
  /// The voters lie in the columns of `cell_` before `mode`, whose sizes multiply to `cells`.
  void count(int mode, std::span<const Index> voters, double cells) {
    const auto with = [&](Index column) {
      return cells * static_cast<double>(model_.column(mode, column).size());
    };
    const auto choices = [&](Index one) {
      return some_of(model_.holders(mode, cover_.ones.at(one)[mode].index), most_, turn_);
    };
    const bool is_last = mode + 1 == model_.order();
    Counter& votes = cover_.scanner.counter;
    votes.reset(model_.column_count(mode));
    for (const Index one : voters) {
      for (const Index column : choices(one)) votes.add(column);
    }
    IndexSet leading;
    for (const Index column : votes.met()) {
      if (is_last && with(column) < most_cells_)
        cover_.scanner.spend(20 * std::size_t(votes[column]));
      // Other blocks may already cover some of the cell's zeros.
      const double gain = votes[column] - cover_.density() * with(column);
      if (gain <= -votes[column]) continue;
      cell_[mode] = column;
      if (is_last) {
        promising.emplace_back(-gain, cell_);
      } else {
        leading.push_back(column);
      }
    }
    if (leading.empty()) return;
    Counter& places = votes;  // From here on: one more than each column's place in `leading`.
    places.reset(model_.column_count(mode));
    for (Index place = 0; place < std::ssize(leading); ++place)
      places.add(leading[place], place + 1);
    std::vector<IndexSet> groups(leading.size());
    for (const Index one : voters) {
      for (const Index column : choices(one)) {
        if (places[column] > 0) groups[places[column] - 1].push_back(one);
      }
    }
    for (std::size_t place = 0; place < leading.size(); ++place) {
      cell_[mode] = leading[place];
      count(mode + 1, groups[place], with(leading[place]));
    }
  }

  TuckerModel& model_;
  Cover& cover_;
  std::size_t most_;
  std::uint64_t turn_;
  Cell cell_;
  double most_cells_ = 0;
};

}  // namespace

void complete_core(TuckerModel& model, Random& random) {
  Ballot ballot(model, random);
  for (const Index column : model.live_columns(0)) ballot.count_from(column);
  std::ranges::sort(ballot.promising);
  for (const auto& [loss, cell] : ballot.promising) {
    if (model.pays(model.cover.measure(model.block(cell)))) model.add(cell);
  }
}

}  // namespace tallynet::boolean
