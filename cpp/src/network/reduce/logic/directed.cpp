#include "network/reduce/logic/directed.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "tallynet/network.hpp"

namespace tallynet::engine {
namespace {

/// For each variable the factor that is its own, or nothing. A variable that only one remaining
/// factor mentions can only be that factor's node, so the network is peeled from its leaves.
std::vector<int> own_factors(const Model& markov) {
  const std::vector<Factor>& factors = markov.factors();
  std::vector<int> mentions(factors.size());
  std::vector<int> only_factor(factors.size());  // The exclusive or of the factors that remain.
  for (int f = 0; f < std::ssize(factors); ++f) {
    for (const int variable : factors[f].scope) {
      ++mentions[variable];
      only_factor[variable] ^= f;
    }
  }
  std::vector<int> peeled;
  for (int v = 0; v < std::ssize(mentions); ++v) {
    if (mentions[v] == 1) peeled.push_back(v);
  }
  std::vector<int> own(factors.size());
  for (std::size_t i = 0; i < peeled.size(); ++i) {
    if (mentions[peeled[i]] != 1) return {};
    const int factor = own[peeled[i]] = only_factor[peeled[i]];
    for (const int variable : factors[factor].scope) {
      only_factor[variable] ^= factor;
      if (--mentions[variable] == 1) peeled.push_back(variable);
    }
  }
  return peeled.size() == own.size() ? own : std::vector<int>();
}

/// The factor's table with the node's axis moved to the end.
Node node_from(const Model& markov, int variable, const Factor& factor) {
  const Variable& declared = markov.variables()[variable];
  Node node{declared.name, declared.states, factor.scope};
  std::size_t inner = 1;
  for (auto after = std::ranges::find(factor.scope, variable); ++after != factor.scope.end();)
    inner *= markov.variables()[*after].states.size();
  std::erase(node.parents, variable);
  const std::size_t states = declared.states.size();
  node.table.reserve(factor.values.size());
  for (std::size_t block = 0; block < factor.values.size(); block += states * inner) {
    for (std::size_t i = 0; i < inner; ++i) {
      for (std::size_t s = 0; s < states; ++s)
        node.table.push_back(factor.values[block + s * inner + i]);
    }
  }
  return node;
}

}  // namespace

std::optional<Model> as_bayesian(const Model& markov) {
  if (markov.factors().size() != markov.variables().size()) return std::nullopt;
  const std::vector<int> own = own_factors(markov);
  if (own.empty()) return std::nullopt;
  std::vector<Node> nodes;
  nodes.reserve(own.size());
  for (int v = 0; v < std::ssize(own); ++v)
    nodes.push_back(node_from(markov, v, markov.factors()[own[v]]));
  return Network(std::move(nodes), Rows::Keep);
}

}  // namespace tallynet::engine
