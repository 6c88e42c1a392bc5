#include "learning/starts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "network/model/scope.hpp"
#include "support/indices.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet::learning {
namespace {

/// The child's numbers that apply when a parent is in this state.
std::vector<double> response(const Model& model, const Factor& child, int parent, int state) {
  const auto axis = std::ranges::find(child.scope, parent) - child.scope.begin();
  std::vector<double> numbers;
  if (child.gate) {
    child.gate->inputs[axis]->for_each_amount(state, [&](int amount, double probability) {
      numbers.insert(numbers.end(), {static_cast<double>(amount), probability});
    });
    return numbers;
  }
  std::size_t stride = 1;
  for (const int later : std::span(child.scope).subspan(axis + 1)) {
    stride *= model.variables()[later].states.size();
  }
  const std::size_t step = stride * model.variables()[parent].states.size();
  for (std::size_t at = state * stride; at < child.values.size(); at += step) {
    numbers.insert(numbers.end(), &child.values[at], &child.values[at] + stride);
  }
  return numbers;
}

/// Marks the children of each hidden variable that has two states with the same effect, or that has
/// the same children and effects as an earlier one.
std::vector<bool> symmetric_children(const Model& model, const std::vector<int>& hidden) {
  const std::vector<Factor>& factors = model.factors();
  std::vector<std::vector<int>> children(factors.size());
  for (const Factor& factor : factors) {
    for (const int parent : parents_of(factor)) {
      children[parent].push_back(factor.scope.back());
    }
  }
  using Responses = std::vector<std::vector<double>>;  // By state, for all children together.
  std::map<std::pair<std::vector<int>, Responses>, int> seen;
  std::vector<bool> marked(factors.size());
  for (const int variable : hidden) {
    check_index("variable", variable, factors.size());
    Responses responses(model.variables()[variable].states.size());
    for (int state = 0; state < std::ssize(responses); ++state) {
      for (const int child : children[variable]) {
        const std::vector<double> numbers = response(model, factors[child], variable, state);
        responses[state].insert(responses[state].end(), numbers.begin(), numbers.end());
      }
    }
    std::ranges::sort(responses);
    if (std::ranges::adjacent_find(responses) != responses.end() ||
        ++seen[{children[variable], responses}] > 1) {
      for (const int child : children[variable]) marked[child] = true;
    }
  }
  return marked;
}

/// Exponential draws, which give a uniformly random distribution once they are normalised.
void draw(std::span<double> weights, Random& random) {
  constexpr double kLeast = 1e-3;  // An entry that starts near zero takes long to recover.
  for (double& weight : weights) weight = kLeast - std::log(1 - random.uniform());
}

}  // namespace

std::vector<double> first_start(const Maximiser& maximiser, const std::vector<int>& hidden,
                                Random random) {
  const Network& network = maximiser.network();
  std::vector<double> weights = parameter_values(network);
  const std::vector<bool> symmetric = symmetric_children(network, hidden);
  for (const ParameterBlock& block : parameter_blocks(network)) {
    if (symmetric[block.factor]) draw(std::span(weights).subspan(block.offset, block.size), random);
  }
  return maximiser.normalise(weights);
}

std::vector<double> random_start(const Maximiser& maximiser, Random random) {
  std::vector<double> weights = parameter_values(maximiser.network());
  draw(weights, random);
  return maximiser.normalise(weights);
}

}  // namespace tallynet::learning
