#include <cmath>
#include <vector>

#include "network/reduce/gate_forms.hpp"
#include "tallynet/rank_one.hpp"

namespace tallynet::engine {

void write_rank_one(const GateShape& gate) {
  LeafWriter& writer = gate.writer;
  const int k = gate.tally.reach;
  const int observed = writer.states(gate.factor).front();
  const auto weight_of = [&](int l) { return gate.output.probability(gate.row(l), observed); };

  // A threshold is a constant, which has rank one, less the few totals below it.
  int like_the_last = 0;
  int zeros = 0;
  for (int l = 0; l <= k; ++l) {
    like_the_last += weight_of(l) == weight_of(k) ? 1 : 0;
    zeros += weight_of(l) == 0 ? 1 : 0;
  }
  const double constant = like_the_last > zeros ? weight_of(k) : 0;
  // Cancellation multiplies where hidden variables meet, so only a lone gate gets the closest fit.
  const double ridge = writer.live.known_sums > 1 ? rank_one::kInferenceRidge : 0;
  std::vector<rank_one::Term> terms;
  if (constant != 0) terms.push_back({constant, 1, 1});
  for (int l = 0; l <= k; ++l) {
    if (weight_of(l) == constant) continue;
    for (const rank_one::Term& term :
         rank_one::cached_fit(l, k, writer.context.control(), ridge).terms) {
      terms.push_back({term.weight * (weight_of(l) - constant), term.off, term.on});
    }
  }

  writer.problem.approximate = true;
  writer.problem.pinned.push_back(gate.factor);
  const auto rank = static_cast<int>(terms.size());
  const Dimension hidden{writer.add_axis({.variable = gate.factor, .size = rank}), rank};
  writer.add_dimension(hidden);
  const std::span<double> weights = writer.allocate(gate.factor);
  for (int j = 0; j < rank; ++j) weights[j] = terms[j].weight;
  for (const Term& input : gate.terms) {
    gate.add_rows(input);
    writer.add_dimension(hidden);
    const std::span<double> entries = writer.allocate(gate.factor);
    for (int row = 0; row < input.rows; ++row) {
      gate.for_each_amount(input, row, [&](int amount, double probability, std::size_t /*at*/) {
        for (int j = 0; j < rank; ++j) {
          entries[row * rank + j] += probability * std::pow(terms[j].off, input.reach - amount) *
                                     std::pow(terms[j].on, amount);
        }
      });
    }
  }
}

}  // namespace tallynet::engine
