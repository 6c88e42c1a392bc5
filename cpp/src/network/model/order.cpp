#include "network/model/order.hpp"

#include <cstdint>
#include <string>
#include <utility>

#include "network/model/checks.hpp"
#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/network.hpp"

namespace tallynet {
namespace {

/// From a child up through its ancestors: each variable, and how many parents of it are done.
using Path = std::vector<std::pair<int, std::size_t>>;

[[noreturn]] void refuse_cycle(const std::vector<Variable>& variables, Path path, int repeated) {
  constexpr int kMostListed = 10;
  const std::string name = in_quotes(variables[repeated].name);
  std::string cycle = name;
  for (int listed = 0; path.back().first != repeated; path.pop_back(), ++listed) {
    if (listed < kMostListed) cycle += " -> " + in_quotes(variables[path.back().first].name);
    if (listed == kMostListed) cycle += " -> ...";
  }
  throw ModelError("the network has a cycle: " + cycle + " -> " + name);
}

}  // namespace

// The walk is depth first, on a stack of its own, since a chain may be very long.
std::vector<int> parents_first(const std::vector<Variable>& variables, int first, int last,
                               const std::function<std::span<const int>(int)>& parents) {
  enum class Mark : std::uint8_t { New, OnPath, Done };
  std::vector<Mark> marks(variables.size(), Mark::New);
  std::vector<int> order;
  Path path;
  const auto visit = [&](int variable) {
    if (marks[variable] == Mark::OnPath) refuse_cycle(variables, path, variable);
    if (marks[variable] == Mark::Done) return;
    marks[variable] = Mark::OnPath;
    path.emplace_back(variable, 0);
  };
  for (int start = first; start < last; ++start) {
    for (visit(start); !path.empty();) {
      const int child = path.back().first;
      if (const std::span<const int> own = parents(child); path.back().second < own.size()) {
        visit(own[path.back().second++]);
      } else {
        marks[child] = Mark::Done;
        order.push_back(child);
        path.pop_back();
      }
    }
  }
  return order;
}

std::vector<int> topological_order(const Model& model) {
  if (!model.is_bayesian()) throw ModelError("a Markov network has no arcs to order it by");
  const std::vector<Factor>& factors = model.factors();
  return parents_first(model.variables(), 0, static_cast<int>(factors.size()),
                       [&](int variable) { return parents_of(factors[variable]); });
}

}  // namespace tallynet
