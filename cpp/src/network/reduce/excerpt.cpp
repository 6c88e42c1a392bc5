#include "network/reduce/excerpt.hpp"

#include <algorithm>
#include <utility>

namespace tallynet::engine {

Excerpts::Excerpts(const Structure& whole, const Request& request)
    : whole_(whole),
      request_(request),
      above_evidence_(whole.relevant_factors(request.roles, {})),
      children_(request.roles.size()),
      gathered_(request.roles.size()),
      has_table_(request.roles.size()),
      place_(request.roles.size()) {
  for (int child = 0; child < whole.variable_count(); ++child) {
    if (is_barren(child)) continue;
    for (const int parent : whole.factors[child].scope) {
      if (parent != child) children_[parent].push_back(child);
    }
  }
}

std::vector<int> Excerpts::gather(std::span<const int> targets) {
  std::vector<int> variables;
  const auto take_table = [&](int node) {
    if (std::exchange(has_table_[node], 1) != 0) return;
    for (const int variable : whole_.factors[node].scope) {
      if (std::exchange(gathered_[variable], 1) == 0) variables.push_back(variable);
    }
  };
  for (const int target : targets) take_table(target);
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const int variable = variables[i];
    const Role role = request_.roles[variable];
    if (role == Role::Fixed || role == Role::Observed) continue;  // Nothing passes through it.
    take_table(variable);
    for (const int child : children_[variable]) take_table(child);
  }
  std::ranges::sort(variables);
  return variables;
}

std::unique_ptr<StandIn> Excerpts::cut(std::span<const int> targets,
                                       std::span<const char> also_wanted) {
  static constexpr double kOne = 1;
  auto excerpt = std::make_unique<StandIn>(whole_, request_);
  std::vector<int>& wanted = excerpt->request.targets;
  excerpt->request.needs_total = false;
  for (const int v : gather(targets)) {
    const FactorView factor =
        has_table_[v] != 0 ? whole_.factors[v] : FactorView{.values = {&kOne, 1}};
    place_[v] = excerpt->add(v, whole_.states(v), factor, request_.roles[v], request_.states[v]);
    gathered_[v] = has_table_[v] = 0;
    if (!also_wanted.empty() && also_wanted[v] != 0) wanted.push_back(place_[v]);
  }
  for (const int target : targets) {
    if (also_wanted.empty() || also_wanted[target] == 0) wanted.push_back(place_[target]);
  }
  std::ranges::sort(wanted);
  excerpt->finish(place_);
  return excerpt;
}

Ancestors::Ancestors(const Structure& whole, const Request& request)
    : whole_(whole),
      request_(request),
      gathered_(
          whole.relevant_factors(std::vector(request.roles.size(), Role::Free), request.targets)),
      place_(request.roles.size()) {
  for (int v = 0; v < whole.variable_count(); ++v) {
    if (gathered_[v] != 0) always_.push_back(v);
  }
}

std::unique_ptr<StandIn> Ancestors::cut(std::span<const int> observed,
                                        std::span<const int> states) {
  const std::size_t most = gathered_.size() / 4;
  if (always_.size() > most) return nullptr;
  std::vector<int> variables;
  const auto take = [&](int variable) {
    if (std::exchange(gathered_[variable], 1) == 0) variables.push_back(variable);
  };
  std::ranges::for_each(observed, take);
  for (std::size_t i = 0; i < variables.size() && i <= most; ++i)
    std::ranges::for_each(whole_.factors[variables[i]].scope, take);
  for (const int variable : variables) gathered_[variable] = 0;
  if (variables.size() > most) return nullptr;

  auto excerpt = std::make_unique<StandIn>(whole_, request_);
  variables.insert(variables.end(), always_.begin(), always_.end());
  for (const int v : variables) {
    place_[v] = excerpt->add(v, whole_.states(v), whole_.factors[v],
                             states[v] < 0 ? Role::Free : Role::Fixed, states[v]);
  }
  for (const int target : request_.targets) excerpt->request.targets.push_back(place_[target]);
  excerpt->finish(place_);
  return excerpt;
}

}  // namespace tallynet::engine
