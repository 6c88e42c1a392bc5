#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "network/diagram/node_logic.hpp"
#include "network/diagram/zbdd.hpp"
#include "network/model/messages.hpp"
#include "reliability/top_event.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {

struct CutSets::Data {
  diagram::Zbdd sets;  ///< Over positions among the basic events.
  std::vector<double> chances;
  std::vector<double> costs;  ///< Minus their logarithms.
};

namespace {

[[noreturn]] void refuse(const engine::Query& query, int top) {
  throw TooLarge("the cut sets of " + in_quotes(query.structure.name(top)) +
                     " need a decision diagram that is past the memory budget or the limit on work",
                 0, query.budget.bytes(), {query.structure.name(top)});
}

/// Refuses a top event whose cut sets would not be sets of basic events.
void check_causes(const engine::Query& query, const engine::Request& request,
                  const std::vector<int>& places) {
  const std::vector<char> relevant = query.structure.relevant_factors(request.roles, {});
  for (int variable = 0; variable < std::ssize(relevant); ++variable) {
    const States& states = query.model.variables()[variable].states;
    const bool is_sound =
        places[variable] >= 0
            ? states.on_state() != 0
            : diagram::is_deterministic(query.model.factors()[variable], states.size());
    if (relevant[variable] == 0 || is_sound) continue;
    throw ModelError("cut sets need deterministic gates, and basic events that occur in their " +
                     std::string("second state; ") + in_quotes(query.structure.name(variable)) +
                     " is neither");
  }
}

}  // namespace

CutSets TopEvent::cut_sets(std::span<const double> chances, std::optional<int> max_order,
                           double cutoff, const QueryOptions& options) {
  constexpr double kCostOfZero = 1e6;  // Past any cutoff, but finite, so that costs can be summed.
  constexpr double kRounding = 1e-11;  // A set whose probability is the cutoff stays.
  State& own = *state_;
  own.check(chances, 1);
  if (max_order.value_or(0) < 0) throw ModelError("the greatest order must not be negative");
  if (!(cutoff >= 0 && cutoff <= 1)) {
    throw ModelError("the cutoff must be between 0 and 1, not " + number_text(cutoff));
  }
  {
    const engine::Query query(own.model, options, &own.preparation);
    check_causes(query, query.request(engine::Goal::Marginals, own.occurs, {}), own.places);
  }
  own.compile(engine::kMostDiagramCost, options);
  engine::Query query(own.model, options, &own.preparation);
  if (!own.diagram) refuse(query, own.occurs[0].variable);

  CutSets::Data data;
  data.chances.assign(chances.begin(), chances.end());
  for (const double chance : chances)
    data.costs.push_back(std::min(-std::log(chance), kCostOfZero));
  const auto find_sets = [&](diagram::Effort& effort) {
    data.sets = minimal_sets(own.diagram->bdd, effort);
    for (diagram::Node& node : std::span(data.sets.nodes).subspan(1)) {
      node.level = own.places[own.diagram->answers.variables[node.level]];
    }
    if (max_order) {
      data.sets = sets_within(data.sets, std::vector(chances.size(), 1.0), *max_order, effort);
    }
    if (cutoff > 0) {
      data.sets = sets_within(data.sets, data.costs, kRounding - std::log(cutoff), effort);
    }
  };
  try {
    diagram::with_effort(own.diagram->bdd.levels.size(), engine::kMostDiagramCost, query.budget,
                         query.context, find_sets);
  } catch (const diagram::GaveUp&) {
    refuse(query, own.occurs[0].variable);
  }
  CutSets result;
  result.data_ = std::make_shared<const CutSets::Data>(std::move(data));
  return result;
}

std::vector<std::vector<std::uint32_t>> CutSets::count_by_order(const Control& control) const {
  Context context(control);
  return count_by_size(data_->sets, context);
}

std::vector<CutSet> CutSets::likeliest(std::size_t count, const Control& control) const {
  Context context(control);
  std::vector<CutSet> found;
  for (std::vector<int>& events : cheapest_sets(data_->sets, data_->costs, count, context)) {
    std::ranges::sort(events);
    double probability = 1;
    for (const int event : events) probability *= data_->chances[event];
    found.push_back({std::move(events), probability});
  }
  // Sums of logarithms and products can round differently.
  std::ranges::stable_sort(found, std::greater(), &CutSet::probability);
  return found;
}

}  // namespace tallynet
