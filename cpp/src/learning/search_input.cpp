#include "learning/search_input.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "network/model/messages.hpp"
#include "support/random.hpp"

namespace tallynet::learning {
namespace {

/// Keeps the `preferred` order, except that a node's ancestors are pulled in front of it. An arc
/// that closes a cycle is left pointing backwards.
std::vector<int> parents_first(const std::vector<VariableSet>& parents,
                               const std::vector<int>& preferred) {
  std::vector<int> order;
  std::vector<bool> seen(parents.size());
  std::vector<int> path;
  for (const int start : preferred) {
    if (!seen[start]) path.push_back(start);
    while (!path.empty()) {
      seen[path.back()] = true;
      const VariableSet& above = parents[path.back()];
      const auto next = std::ranges::find_if(above, [&](int parent) { return !seen[parent]; });
      if (next != above.end()) {
        path.push_back(*next);
      } else {
        order.push_back(path.back());
        path.pop_back();
      }
    }
  }
  return order;
}

void check_variable(const std::vector<Variable>& variables, int variable) {
  if (variable < 0 || variable >= std::ssize(variables)) {
    throw ModelError("there is no variable number " + std::to_string(variable));
  }
}

/// Each variable's tier, or -1.
std::vector<int> tiers_of(const std::vector<Variable>& variables,
                          const std::vector<std::vector<int>>& tiers) {
  std::vector<int> tier_of(variables.size(), -1);
  for (int tier = 0; tier < std::ssize(tiers); ++tier) {
    for (const int variable : tiers[tier]) {
      check_variable(variables, variable);
      if (std::exchange(tier_of[variable], tier) >= 0) {
        throw ModelError("the tiers name " + in_quotes(variables[variable].name) + " twice");
      }
    }
  }
  return tier_of;
}

std::vector<int> shuffled_within_tiers(const std::vector<int>& tier_of, Random random) {
  std::vector<int> order(tier_of.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[random.below(i + 1)]);
  std::ranges::stable_sort(order, {}, [&](int variable) { return tier_of[variable]; });
  return order;
}

}  // namespace

VariableSet with(VariableSet set, int variable) {
  const auto place = std::ranges::lower_bound(set, variable);
  if (place == set.end() || *place != variable) set.insert(place, variable);
  return set;
}

VariableSet without(VariableSet set, int variable) {
  std::erase(set, variable);
  return set;
}

double CompleteRows::cells(std::span<const int> set) const {
  double product = 1;
  for (const int variable : set) product *= sizes[variable];
  return product;
}

void CompleteRows::find_cells(std::span<const int> set,
                              std::vector<std::uint32_t>& cell_of_row) const {
  cell_of_row.assign(count, 0);
  for (const int variable : set) {
    const std::uint32_t size = sizes[variable];
    std::ranges::transform(cell_of_row, columns[variable], cell_of_row.begin(),
                           [size](std::uint32_t cell, auto state) { return cell * size + state; });
  }
}

double CompleteRows::penalty() const { return std::log(static_cast<double>(count)) / 2; }

ArcRules::ArcRules(const std::vector<Variable>& variables, const std::vector<bool>& constant,
                   const StructureOptions& options)
    : allowed_(variables.size(), std::vector<bool>(variables.size())),
      required_(variables.size()),
      max_parents_(options.max_parents) {
  for (const auto* arcs : {&options.required, &options.forbidden, &options.start}) {
    for (const auto& [parent, child] : *arcs) {
      check_variable(variables, parent);
      check_variable(variables, child);
    }
  }
  const auto refuse = [&](int parent, int child, const char* cause) {
    throw ModelError("the required arc " + in_quotes(variables[parent].name) + " -> " +
                     in_quotes(variables[child].name) + " " + cause);
  };
  const std::vector<int> tier_of = tiers_of(variables, options.tiers);
  const auto runs_back = [&](int parent, int child) {
    return tier_of[child] >= 0 && tier_of[parent] > tier_of[child];
  };
  for (int child = 0; child < std::ssize(variables); ++child) {
    for (int parent = 0; parent < std::ssize(variables); ++parent) {
      allowed_[child][parent] =
          parent != child && !runs_back(parent, child) && !constant[parent] && !constant[child];
    }
  }
  for (const auto& [parent, child] : options.required) {
    if (runs_back(parent, child)) refuse(parent, child, "goes from a later tier to an earlier one");
    required_[child] = with(required_[child], parent);
    if (required_[child].size() > max_parents_) refuse(parent, child, "exceeds max_parents");
  }
  for (const auto& [parent, child] : options.forbidden) {
    if (is_required(parent, child)) refuse(parent, child, "is also forbidden");
    allowed_[child][parent] = false;
  }

  first_parents_ = required_;
  for (const auto& [parent, child] : options.start) {
    VariableSet& parents = first_parents_[child];
    if (allows(parent, child) && has_room(parents.size())) parents = with(parents, parent);
  }
  first_order_ = parents_first(
      required_,
      parents_first(first_parents_, shuffled_within_tiers(tier_of, Random(options.seed))));
  std::vector<bool> placed(variables.size());
  for (const int child : first_order_) {
    for (const int parent : required_[child]) {
      if (!placed[parent]) refuse(parent, child, "closes a cycle");
    }
    placed[child] = true;
  }
}

bool ArcRules::is_required(int parent, int child) const {
  return std::ranges::binary_search(required_[child], parent);
}

}  // namespace tallynet::learning
