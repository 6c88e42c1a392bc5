#include "network/diagram/diagram.hpp"

#include <algorithm>
#include <utility>

#include "network/model/parameter_layout.hpp"
#include "network/plan/costs.hpp"

namespace tallynet::engine {
namespace {

using diagram::Chances;
using diagram::Passes;

double likelihood(const Case& evidence, int variable, int state) {
  const double* const weights =
      evidence.likelihoods == nullptr ? nullptr : evidence.likelihoods[variable];
  const int observed = evidence.states[variable];
  if (observed >= 0 && observed != state) return 0;
  return weights == nullptr ? 1 : weights[state];
}

/// Each event's prior times the likelihood of its finding. A diagram needs chances that sum to 1,
/// so they are divided by their sums, and `scale` multiplies the sums back in.
struct Weights {
  Weights(const Model& model, std::span<const int> variables, const Case& evidence) {
    for (const int variable : variables) {
      Chances own;
      for (const int state : {0, 1}) {
        const bool has_table = diagram::is_event(model, variable);
        own[state] = Wide(likelihood(evidence, variable, state)) *
                     Wide(has_table ? model.factors()[variable].values[state] : 1.0);
      }
      Wide& sum = sums.emplace_back(own[0]);
      sum += own[1];
      zeros += sum.mantissa == 0 ? 1 : 0;
      chances.push_back(sum.mantissa == 0 ? Chances{Wide(1.0), Wide()}
                                          : Chances{own[0] / sum, own[1] / sum});
      if (sum.mantissa != 0) product = (product * sum).tidy();
    }
  }

  [[nodiscard]] Wide scale() const { return zeros == 0 ? product : Wide(); }
  [[nodiscard]] Wide scale_without(std::size_t event) const {
    if (sums[event].mantissa != 0) return scale() / sums[event];
    return zeros == 1 ? product : Wide();
  }

  std::vector<Chances> chances;
  std::vector<Wide> sums;
  Wide product{1.0};  ///< Of the sums that are not zero.
  int zeros = 0;
};

}  // namespace

std::shared_ptr<const Diagram> Diagram::compile(const Model& model, const Request& request,
                                                double most_cost, const Budget& budget,
                                                Context& context) {
  const Answer answer = request.flags.answer;
  if (answer != Answer::Marginals && answer != Answer::Derivatives) return nullptr;
  std::shared_ptr<const Diagram> made;
  try {
    diagram::with_effort(
        request.roles.size(), most_cost, budget, context, [&](diagram::Effort& effort) {
          if (std::optional<diagram::Logic> logic = find_logic(model, request, effort)) {
            made = std::make_shared<const Diagram>(model, request, std::move(*logic), effort);
          }
        });
  } catch (const diagram::GaveUp&) {
    return nullptr;
  }
  return made && budget.allows(made->stats.peak_bytes) ? made : nullptr;
}

Diagram::Diagram(const Model& model, const Request& request, diagram::Logic logic,
                 diagram::Effort& effort)
    : bdd(std::move(logic.circuit), effort),
      answers(std::move(logic.answers)),
      building_cost(kCostPerDiagramStep * static_cast<double>(effort.steps)) {
  std::vector<char> is_target(request.roles.size());
  for (const int target : request.targets) is_target[target] = 1;
  for (int event = 0; event < std::ssize(answers.variables); ++event) {
    const int variable = answers.variables[event];
    if (is_target[variable] != 0 && diagram::is_event(model, variable)) {
      target_events_.push_back(event);
    }
  }
  const auto nodes = static_cast<double>(bdd.nodes.size());
  const bool backward = request.flags.answer == Answer::Derivatives || !target_events_.empty();
  // The joint probability of two functions, neither constant, takes a walk over much of the
  // diagram.
  const auto walks =
      static_cast<double>(std::ranges::count_if(answers.pairs, [&](const auto& pair) {
        return std::min(bdd.outputs[pair[0]], bdd.outputs[pair[1]]) > diagram::kTrue;
      }));
  stats.multiply_adds = nodes * (4 + (backward ? 12 : 0) + walks);
  stats.input_entries = 2 * static_cast<double>(bdd.events);
  stats.largest_table = nodes;
  stats.peak_bytes = evaluation_bytes(bdd, backward, walks > 0);
  cost = kCostPerDiagramNode * (nodes * (backward ? 5 : 1) + 10 * stats.input_entries) +
         kCostPerDiagramStep / 16 * walks * nodes;
  stats.seconds = cost * kSecondsPerCost;
}

Wide Diagram::find_marginals(const Model& model, const Case& evidence, std::span<double* const> out,
                             Context& context) const {
  const Weights weights(model, answers.variables, evidence);
  const diagram::Evaluation found =
      evaluate(bdd, weights.chances, answers.pairs,
               target_events_.empty() ? Passes::Forward : Passes::Backward, context);
  const Wide total = (found.total * weights.scale()).tidy();
  if (total.mantissa == 0) return total;
  // Each marginal is divided by its own sum, so that a certain state gets exactly 1.
  std::vector<Wide> sums(out.size());
  for (const auto& term : answers.terms) sums[term.variable] += found.pairs[term.pair][term.side];
  for (const auto& term : answers.terms) {
    out[term.variable][term.entry] +=
        static_cast<double>(found.pairs[term.pair][term.side] / sums[term.variable]);
  }
  for (const int event : target_events_) {
    const Chances joint{weights.chances[event][0] * found.given[event][0],
                        weights.chances[event][1] * found.given[event][1]};
    Wide sum = joint[0];
    sum += joint[1];
    for (const int state : {0, 1}) {
      out[answers.variables[event]][state] += static_cast<double>(joint[state] / sum);
    }
  }
  return total;
}

Derivatives Diagram::derivatives(const Model& model, const Case& evidence, Context& context) const {
  const Weights weights(model, answers.variables, evidence);
  const diagram::Evaluation found =
      evaluate(bdd, weights.chances, answers.pairs, Passes::Backward, context);
  Derivatives result{(found.total * weights.scale()).tidy()};
  for (const auto& term : answers.terms) {
    result.entries.push_back({term.variable, term.part, term.entry,
                              found.pairs[term.pair][term.side] * weights.scale()});
  }
  for (std::size_t event = 0; event < answers.variables.size(); ++event) {
    const int variable = answers.variables[event];
    for (std::size_t state = 0; state < 2 && diagram::is_event(model, variable); ++state) {
      const Wide weight(likelihood(evidence, variable, static_cast<int>(state)));
      result.entries.push_back({variable, kTablePart, state,
                                weight * found.given[event][state] * weights.scale_without(event)});
    }
  }
  return result;
}

void Derivatives::add_to(std::span<FactorGradient> factors, const Wide& scale) const {
  for (const Entry& entry : entries) {
    derivatives_of(factors[entry.factor], entry.part)[entry.place] +=
        static_cast<double>(entry.value * scale);
  }
}

}  // namespace tallynet::engine
