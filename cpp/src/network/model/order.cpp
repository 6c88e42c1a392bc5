#include "network/model/order.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>

#include "network/model/scope.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/network.hpp"

namespace tallynet {
namespace {

[[noreturn]] void refuse_cycle(const std::vector<Variable>& variables, std::span<const int> cycle) {
  constexpr std::size_t kMostListed = 10;
  const std::string first = in_quotes(variables[cycle[0]].name);
  std::string text = first;
  for (std::size_t back = 1; back < cycle.size() && back <= kMostListed; ++back) {
    text += " -> " + in_quotes(variables[cycle[cycle.size() - back]].name);
  }
  if (cycle.size() > kMostListed + 1) text += " -> ...";
  throw ModelError("the network has a cycle: " + text + " -> " + first);
}

}  // namespace

// The walk is depth first, on a stack of its own, since a chain may be very long.
std::vector<int> parents_first(std::size_t count, std::span<const int> starts,
                               const ParentsOf& parents,
                               const std::function<void(std::span<const int>)>& on_cycle) {
  enum class Mark : std::uint8_t { New, OnPath, Done };
  std::vector<Mark> marks(count, Mark::New);
  std::vector<int> order;
  std::vector<int> path;             // From a child up through its ancestors.
  std::vector<std::size_t> visited;  // How many parents of each of those are done.
  const auto visit = [&](int node) {
    if (marks[node] == Mark::OnPath && on_cycle)
      on_cycle({std::ranges::find(path, node), path.end()});
    if (marks[node] != Mark::New) return;
    marks[node] = Mark::OnPath;
    path.push_back(node);
    visited.push_back(0);
  };
  for (const int start : starts) {
    for (visit(start); !path.empty();) {
      const int child = path.back();
      if (const std::span<const int> own = parents(child); visited.back() < own.size()) {
        visit(own[visited.back()++]);
      } else {
        marks[child] = Mark::Done;
        order.push_back(child);
        path.pop_back();
        visited.pop_back();
      }
    }
  }
  return order;
}

std::vector<int> parents_first(const std::vector<Variable>& variables, int first, int last,
                               const ParentsOf& parents) {
  std::vector<int> starts(last - first);
  std::iota(starts.begin(), starts.end(), first);
  return parents_first(variables.size(), starts, parents,
                       [&](std::span<const int> cycle) { refuse_cycle(variables, cycle); });
}

std::vector<int> topological_order(const Model& model) {
  if (!model.is_bayesian()) throw ModelError("a Markov network has no arcs to order it by");
  const std::vector<Factor>& factors = model.factors();
  return parents_first(model.variables(), 0, static_cast<int>(factors.size()),
                       [&](int variable) { return parents_of(factors[variable]); });
}

}  // namespace tallynet
