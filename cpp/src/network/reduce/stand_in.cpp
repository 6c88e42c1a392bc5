#include "network/reduce/stand_in.hpp"

#include <utility>

namespace tallynet::engine {

StandIn::StandIn(const Structure& whole, const Request& asked)
    : request{.flags = asked.flags, .needs_total = asked.needs_total}, whole_(whole) {}

int StandIn::add(int original, int states, const FactorView& factor, Role role, int state) {
  originals_.push_back(original);
  states_.push_back(states);
  factors_.push_back(factor);
  request.roles.push_back(role);
  request.states.push_back(state);
  return static_cast<int>(originals_.size()) - 1;
}

void StandIn::finish(std::span<const int> place) {
  for (const FactorView& factor : factors_) {
    for (const int variable : factor.scope) scopes_.push_back(place[variable]);
  }
  const int* next = scopes_.data();
  for (FactorView& factor : factors_) {
    factor.scope = {next, factor.scope.size()};
    next += factor.scope.size();
  }
  structure_ = std::make_unique<Structure>(whole_, originals_, states_, std::move(factors_));
}

void StandIn::restore_numbering(Problem& problem) const {
  const auto restore = [&](int& variable) { variable = variable < 0 ? -1 : originals_[variable]; };
  if (asked_targets) problem.targets.resize(*asked_targets);
  for (Axis& axis : problem.axes) restore(axis.variable);
  for (ObservedDimension& dimension : problem.observed) restore(dimension.variable);
  for (VariableAxis& target : problem.targets) restore(target.variable);
  for (GateSource& source : problem.gate_sources) restore(source.factor);
  for (TableSource& source : problem.table_sources) restore(source.factor);
  for (Leaf& scalar : problem.scalars) restore(scalar.factor);
  for (Leaf& leaf : problem.leaves) {
    restore(leaf.factor);
    restore(leaf.soft);
  }
  for (int& factor : problem.pinned) restore(factor);
  problem.pinned.insert(problem.pinned.end(), pinned.begin(), pinned.end());
}

}  // namespace tallynet::engine
