// What a TopEvent keeps between calls.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "network/diagram/diagram.hpp"
#include "network/query/query.hpp"
#include "tallynet/reliability.hpp"

namespace tallynet {

struct TopEvent::State {
  Model model;
  Evidence occurs;  ///< The finding that the top event occurs.
  std::vector<int> events;
  std::vector<int> places;           ///< By variable: its position among the basic events, or -1.
  std::vector<std::size_t> offsets;  ///< Of each basic event's table among the parameters.
  engine::Preparation preparation;
  bool planned = false;
  double tried = 0;  ///< The greatest cost at which no diagram was found under the default budget.
  std::shared_ptr<const engine::Diagram> diagram;  ///< Null where a join tree is cheaper.

  void check(std::span<const double> chances, std::size_t rows) const;
  /// Gives the model these probabilities of its basic events.
  void set_chances(std::span<const double> chances);
  /// Tries for a diagram, at up to this cost, unless there is one.
  void compile(double most_cost, const QueryOptions& options);
  /// Chooses between a diagram and a join tree, unless that is done.
  void plan(const QueryOptions& options);
  /// The chances of the diagram's events, in its order, from those of the basic events.
  [[nodiscard]] std::vector<diagram::Chances> weigh(std::span<const double> chances) const;
};

}  // namespace tallynet
