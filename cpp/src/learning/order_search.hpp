// Iterated local search over the orders of the variables.
//
// Given an order, each node takes its best family among the nodes before it, and no cycle can
// arise. A move takes one node to its best place, which may turn and exchange many arcs at once.
// When no move gains, a few neighbouring nodes are put in random places (a
// perturbation) and the moves go on from there; the outcome is kept unless it is worse.
#pragma once

#include <cstdint>
#include <vector>

#include "learning/deadline.hpp"
#include "learning/families.hpp"
#include "support/random.hpp"

namespace tallynet::learning {

class OrderSearch {
 public:
  OrderSearch(Families& families, std::vector<int> order, Random random, const Deadline& deadline,
              Context& context);

  /// Searches until this many perturbations in a row have gained nothing. May be called again once
  /// more families are listed.
  void run(double patience);

  [[nodiscard]] const std::vector<int>& order() const { return order_; }
  [[nodiscard]] const Family& family(int node) const { return *chosen_[node]; }
  [[nodiscard]] bool precedes(int first, int second) const {
    return place_[first] < place_[second];
  }
  [[nodiscard]] double score() const;

 private:
  /// A node's new family once the moving node has reached `place`.
  struct Change {
    int place;
    int node;
    Family* family;
  };

  [[nodiscard]] Family* best_family(int node) const;
  template <class Visit>
  void walk(int node, int last, Visit visit);
  void move(int node, int place);
  void move_to_best_place(int node);
  void choose(int node, Family* family);
  void wake(int node);
  void explore_changed();
  void descend();
  void explore_fully();
  void perturb();
  void restore(const std::vector<int>& order);

  Families& families_;
  Random random_;
  const Deadline& deadline_;
  Context& context_;
  std::vector<int> order_;
  std::vector<int> place_;
  std::vector<Family*> chosen_;
  std::vector<Change> changes_;  ///< Of the last walk.
  /// How far new families are explored. Exchanges of parents wait until an order is kept.
  Explored depth_ = Explored::Additions;
  std::vector<int> unexplored_;  ///< Nodes with a new family.
  std::vector<int> awake_;       ///< Nodes that may have a better place.
  std::vector<bool> is_awake_;
  std::vector<bool> touched_;  ///< Its family has changed since the last perturbation.
};

}  // namespace tallynet::learning
