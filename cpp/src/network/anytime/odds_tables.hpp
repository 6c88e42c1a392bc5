// The odds of a binary variable at full strength, as a product of one table entry for each of its
// terms. That takes a third of the time of adding logs, and is nearly all that a chain does in a
// model that mixes well.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "network/anytime/factor_graph.hpp"

namespace tallynet::anytime {

class OddsTables {
 public:
  /// Empty unless every variable is binary, the tables are small, and no product can overflow.
  static std::optional<OddsTables> of(const FactorGraph& graph);

  /// Of state 1 against state 0, in a possible assignment. They may be 0 or infinite.
  [[nodiscard]] double odds(int variable, int state, std::span<const Place> places) const {
    double product = priors_[variable];
    for (int i = first_link_[variable]; i < first_link_[variable + 1]; ++i) {
      const Link& link = links_[i];
      const Place now = places[link.term];
      product *= ratios_[link.table + now.row - state * link.step.row +
                         std::min(now.total - state * link.step.total, link.cap)];
    }
    return product;
  }

  /// Moves the variable's terms as its state rises by `change`, which is 1 or -1.
  void move(int variable, int change, std::span<Place> places) const {
    for (int i = first_link_[variable]; i < first_link_[variable + 1]; ++i) {
      places[links_[i].term].row += change * links_[i].step.row;
      places[links_[i].term].total += change * links_[i].step.total;
    }
  }

 private:
  struct Link {
    int term;
    int table;  ///< Where its ratios start. They go by the term's place when the state is 0.
    int cap;
    Place step;  ///< From state 0 to state 1.
  };

  std::vector<double> priors_;
  std::vector<int> first_link_{0};
  std::vector<Link> links_;
  std::vector<double> ratios_;
};

}  // namespace tallynet::anytime
