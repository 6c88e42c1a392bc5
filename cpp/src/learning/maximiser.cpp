// The maximisation step: pool the counts of tied blocks, add the prior and normalise each row.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "support/indices.hpp"
#include "support/text.hpp"
#include "tallynet/learning.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {
namespace {

std::string describe(const Model& model, const ParameterBlock& block) {
  const auto name = [&](int variable) { return in_quotes(model.variables()[variable].name); };
  return "the " + block.name + " of " + name(block.factor) +
         (block.parent < 0 ? "" : " for " + name(block.parent));
}

/// The names of the states along each axis of a block.
std::vector<std::vector<std::string>> labels(const Model& model, const ParameterBlock& block) {
  if (block.single) return {};
  std::vector<int> axes = model.factors()[block.factor].scope;
  if (block.name != "table") axes = {block.parent, block.factor};
  std::vector<std::vector<std::string>> names;
  for (const int variable : axes) {
    if (variable >= 0) names.push_back(model.variables()[variable].states.names());
  }
  return names;
}

void check_tie(const Model& model, std::span<const double> values, const ParameterBlock& first,
               const ParameterBlock& second) {
  const auto refuse = [&](const char* cause) {
    throw ModelError("cannot tie " + describe(model, first) + " to " + describe(model, second) +
                     ": " + cause);
  };
  if (first.size != second.size || first.width != second.width) refuse("they differ in shape");
  if (labels(model, first) != labels(model, second)) {
    refuse("their variables must have the same states in the same order");
  }
  for (std::size_t i = 0; i < first.size; ++i) {
    if ((values[first.offset + i] == 0) != (values[second.offset + i] == 0)) {
      refuse("they have zeros in different places");
    }
  }
}

/// For each block, the one that stands for its group. Groups with a block in common are joined.
std::vector<int> join_ties(int blocks, const std::vector<std::vector<int>>& tied) {
  std::vector<int> leader = indices_below(blocks);
  const auto find = [&](int block) {
    while (leader[block] != block) block = leader[block] = leader[leader[block]];
    return block;
  };
  for (const std::vector<int>& group : tied) {
    for (const int block : group) {
      const int first = find(group.front());
      const int other = find(block);
      leader[std::max(first, other)] = std::min(first, other);
    }
  }
  for (int block = 0; block < blocks; ++block) leader[block] = find(block);
  return leader;
}

void check_count(std::span<const double> given, std::size_t parameters) {
  if (given.size() == parameters) return;
  throw ModelError("the network has " + std::to_string(parameters) + " parameters, not " +
                   std::to_string(given.size()));
}

void check_rules(const ParameterRules& rules, int blocks) {
  if (!(rules.prior >= 0) || std::isinf(rules.prior)) {
    throw ModelError("the prior must be 0 or more, and finite, not " + number_text(rules.prior));
  }
  const auto check = [&](int block) { check_index("block of parameters", block, blocks); };
  std::ranges::for_each(rules.fixed, check);
  for (const std::vector<int>& group : rules.tied) std::ranges::for_each(group, check);
}

}  // namespace

Maximiser::Maximiser(Network network, const ParameterRules& rules)
    : network_(std::move(network)), prior_(rules.prior), prior_mean_(parameter_values(network_)) {
  const std::vector<ParameterBlock> blocks = parameter_blocks(network_);
  const auto count = static_cast<int>(blocks.size());
  check_rules(rules, count);
  std::vector<bool> fixed(count);
  for (const int block : rules.fixed) fixed[block] = true;

  const std::vector<int> leader = join_ties(count, rules.tied);
  std::vector<std::size_t> group_of(count);
  for (int at = 0; at < count; ++at) {
    const ParameterBlock& block = blocks[at];
    const ParameterBlock& first = blocks[leader[at]];
    if (fixed[at] != fixed[leader[at]]) {
      throw ModelError(describe(network_, first) + " is tied to " + describe(network_, block) +
                       ", but only one of them is fixed");
    }
    if (fixed[at]) continue;
    if (leader[at] == at) {
      group_of[at] = groups_.size();
      groups_.push_back({{}, block.size, block.width});
    } else {
      check_tie(network_, prior_mean_, first, block);
    }
    groups_[group_of[leader[at]]].offsets.push_back(block.offset);
  }
  prior_mean_ = normalise(rules.prior_from_network ? prior_mean_
                                                   : std::vector<double>(prior_mean_.size(), 1));
}

std::vector<double> Maximiser::pool(std::span<const double> counts, double prior) const {
  check_count(counts, prior_mean_.size());
  std::vector<double> values = prior_mean_;
  std::vector<double> sums;
  for (const Group& group : groups_) {
    sums.resize(group.width);
    for (std::size_t row = 0; row < group.size; row += group.width) {
      for (int i = 0; i < group.width; ++i) {
        const double mean = prior_mean_[group.offsets.front() + row + i];
        sums[i] = prior * mean;
        if (mean == 0) continue;
        for (const std::size_t offset : group.offsets) sums[i] += counts[offset + row + i];
      }
      const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
      if (total == 0) continue;
      for (const std::size_t offset : group.offsets) {
        for (int i = 0; i < group.width; ++i) values[offset + row + i] = sums[i] / total;
      }
    }
  }
  return values;
}

std::vector<double> Maximiser::maximise(std::span<const double> counts) const {
  return pool(counts, prior_);
}

std::vector<double> Maximiser::normalise(std::span<const double> weights) const {
  return pool(weights, 0);
}

double Maximiser::log_prior(std::span<const double> values) const {
  check_count(values, prior_mean_.size());
  double sum = 0;
  for (const Group& group : groups_) {
    const std::size_t first = group.offsets.front();
    for (std::size_t i = first; i < first + group.size; ++i) {
      const double pseudo_rows = prior_ * prior_mean_[i];
      if (pseudo_rows > 0) sum += pseudo_rows * std::log(values[i]);
    }
  }
  return sum;
}

}  // namespace tallynet
