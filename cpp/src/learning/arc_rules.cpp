#include "learning/arc_rules.hpp"

#include <algorithm>
#include <utility>

#include "network/model/order.hpp"
#include "support/indices.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace tallynet::learning {
namespace {

/// Each variable's tier, or -1.
std::vector<int> tiers_of(const std::vector<Variable>& variables,
                          const std::vector<std::vector<int>>& tiers) {
  std::vector<int> tier_of(variables.size(), -1);
  for (int tier = 0; tier < std::ssize(tiers); ++tier) {
    for (const int variable : tiers[tier]) {
      check_index("variable", variable, variables.size());
      if (std::exchange(tier_of[variable], tier) >= 0) {
        throw ModelError("the tiers name " + in_quotes(variables[variable].name) + " twice");
      }
    }
  }
  return tier_of;
}

std::vector<int> shuffled_within_tiers(const std::vector<int>& tier_of, Random random) {
  std::vector<int> order = indices_below(tier_of.size());
  for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[random.below(i + 1)]);
  std::ranges::stable_sort(order, {}, [&](int variable) { return tier_of[variable]; });
  return order;
}

}  // namespace

ArcRules::ArcRules(const std::vector<Variable>& variables, const std::vector<bool>& constant,
                   const StructureOptions& options)
    : allowed_(variables.size(), std::vector<bool>(variables.size())),
      required_(variables.size()),
      max_parents_(options.max_parents) {
  for (const auto* arcs : {&options.required, &options.forbidden, &options.start}) {
    for (const auto& [parent, child] : *arcs) {
      check_index("variable", parent, variables.size());
      check_index("variable", child, variables.size());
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
  first_order_ = shuffled_within_tiers(tier_of, Random(options.seed));
  for (const std::vector<VariableSet>* parents : {&first_parents_, &required_}) {
    first_order_ = parents_first(variables.size(), first_order_,
                                 [&](int child) { return std::span((*parents)[child]); });
  }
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
