#include "network/modelling/separation.hpp"

#include <algorithm>
#include <utility>

#include "network/query/query.hpp"
#include "tallynet/diagnosis.hpp"

namespace tallynet {

std::vector<char> engine::connected_to(const Structure& structure, std::span<const int> sources,
                                       std::span<const Role> roles) {
  std::vector<char> unvisited = structure.relevant_factors(roles, sources);
  std::vector<char> reached(roles.size());
  std::vector<int> pending;
  const auto reach = [&](int variable) {
    if (std::exchange(reached[variable], 1) == 0 && roles[variable] != Role::Fixed)
      pending.push_back(variable);
  };
  std::ranges::for_each(sources, reach);
  while (!pending.empty()) {
    const int variable = pending.back();
    pending.pop_back();
    for (const Mention& mention : structure.mentions(variable)) {
      if (std::exchange(unvisited[mention.factor], 0) != 0)
        std::ranges::for_each(structure.factors[mention.factor].scope, reach);
    }
  }
  return reached;
}

bool independent(const Model& model, const std::vector<int>& a, const std::vector<int>& b,
                 const std::vector<int>& given) {
  const QueryOptions options;
  const engine::Query query(model, options);
  std::vector<int> all = a;
  all.insert(all.end(), b.begin(), b.end());
  all.insert(all.end(), given.begin(), given.end());
  query.check_variables(all);
  std::vector<engine::Role> roles(model.variables().size(), engine::Role::Free);
  for (const int variable : b) roles[variable] = engine::Role::Soft;
  for (const int variable : given) roles[variable] = engine::Role::Fixed;
  const std::vector<char> reached = engine::connected_to(query.structure, a, roles);
  return std::ranges::none_of(b, [&](int variable) { return reached[variable] != 0; });
}

}  // namespace tallynet
