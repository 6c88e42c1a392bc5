#include "reliability/top_event.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <utility>

#include "network/model/access.hpp"
#include "network/model/messages.hpp"
#include "network/query/reuse.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {
namespace {

using engine::Query;

int occurring_state(const Model& model, int variable) {
  return model.variables()[variable].states.on_state() == 0 ? 0 : 1;
}

}  // namespace

TopEvent::TopEvent(Model network, int top, std::vector<int> events)
    : state_(new State{std::move(network), {}, std::move(events)}) {
  State& own = *state_;
  const Model& model = own.model;
  const QueryOptions options;
  const Query query(model, options);
  query.check_variables({&top, 1});
  query.check_variables(own.events);
  if (!model.is_bayesian() || query.structure.states(top) != 2) {
    throw ModelError("the top event must be a two-state node of a Bayesian network");
  }
  own.occurs = {{top, occurring_state(model, top)}};
  own.preparation.roles = query.request(engine::Goal::Marginals, own.occurs, {}).roles;
  own.places.assign(model.variables().size(), -1);
  for (int place = 0; place < std::ssize(own.events); ++place) {
    const int event = own.events[place];
    if (!diagram::is_event(model, event) || event == top) {
      throw ModelError("the basic event " + in_quotes(query.structure.name(event)) +
                       " must be a two-state root, and not the top event");
    }
    own.places[event] = place;
  }
  own.offsets.resize(own.events.size());
  for (const ParameterBlock& block : parameter_blocks(model)) {
    if (own.places[block.factor] >= 0) own.offsets[own.places[block.factor]] = block.offset;
  }
}

TopEvent::TopEvent(TopEvent&&) noexcept = default;
TopEvent& TopEvent::operator=(TopEvent&&) noexcept = default;
TopEvent::~TopEvent() = default;

void TopEvent::State::check(std::span<const double> chances, std::size_t rows) const {
  if (chances.size() != rows * events.size()) {
    throw ModelError("there are " + std::to_string(chances.size()) + " probabilities for " +
                     std::to_string(rows) + " x " + std::to_string(events.size()) +
                     " basic events");
  }
  for (std::size_t i = 0; i < chances.size(); ++i) {
    if (chances[i] >= 0 && chances[i] <= 1) continue;
    throw ModelError("the probability of " +
                     in_quotes(model.variables()[events[i % events.size()]].name) +
                     " must be between 0 and 1, not " + number_text(chances[i]));
  }
}

void TopEvent::State::set_chances(std::span<const double> chances) {
  std::vector<double> values = parameter_values(model);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const int on = occurring_state(model, events[i]);
    values[offsets[i] + on] = chances[i];
    values[offsets[i] + 1 - on] = 1 - chances[i];
  }
  set_parameters(model, values);
  if (ModelAccess::derived(model) == nullptr) preparation.cache.clear();  // As in PreparedQuery.
}

void TopEvent::State::compile(double most_cost, const QueryOptions& options) {
  if (diagram || most_cost <= tried) return;
  // No plan may rest on a basic event's being certain or impossible.
  set_chances(std::vector(events.size(), 0.5));
  Query query(model, options, &preparation);
  diagram = engine::Diagram::compile(model, query.request(engine::Goal::Marginals, occurs, {}),
                                     most_cost, query.budget, query.context);
  if (options.memory == 0) tried = most_cost;
}

void TopEvent::State::plan(const QueryOptions& options) {
  if (planned) return;
  // A diagram serves the cut sets too, so a quick one is taken without a look at the join tree.
  constexpr double kQuickCost = 3e8;
  compile(kQuickCost, options);
  if (!diagram) {
    Query query(model, options, &preparation);
    diagram = exact_plans(query, query.request(engine::Goal::Marginals, occurs, {}), 0)->diagram;
  }
  planned = true;
}

std::vector<diagram::Chances> TopEvent::State::weigh(std::span<const double> chances) const {
  std::vector<diagram::Chances> weights;
  weights.reserve(diagram->answers.variables.size());
  for (const int variable : diagram->answers.variables) {
    const std::vector<double>& table = model.factors()[variable].values;
    diagram::Chances& own = weights.emplace_back(diagram::Chances{Wide(table[0]), Wide(table[1])});
    if (places[variable] < 0) continue;
    const int on = occurring_state(model, variable);
    own[on] = Wide(chances[places[variable]]);
    own[1 - on] = Wide(1 - chances[places[variable]]);
  }
  return weights;
}

std::vector<double> TopEvent::probabilities(std::span<const double> chances, std::size_t rows,
                                            const QueryOptions& options) {
  State& own = *state_;
  own.check(chances, rows);
  own.plan(options);
  // A join tree takes in the numbers of every node again for each row, and a diagram is many times
  // quicker at that. So it is tried for about a third of the least time that those rows would take.
  constexpr double kCostOfNodeInRow = 3e3;
  const double nodes = static_cast<double>(rows * own.model.factors().size());
  own.compile(std::min(kCostOfNodeInRow * nodes, engine::kMostDiagramCost), options);
  const auto row_of = [&](std::size_t row) {
    return chances.subspan(row * own.events.size(), own.events.size());
  };
  std::vector<double> found(rows);
  if (!own.diagram) {
    for (std::size_t row = 0; row < rows; ++row) {
      own.set_chances(row_of(row));
      Query query(own.model, options, &own.preparation);
      query.context.report("cases", static_cast<double>(row), static_cast<double>(rows));
      try {
        found[row] = std::exp(engine::infer(query, own.occurs, {}).log_evidence);
      } catch (const ImpossibleEvidence&) {
        found[row] = 0;
      }
    }
    return found;
  }
  Query query(own.model, options, &own.preparation);
  query.admit(own.diagram->cost * static_cast<double>(rows));
  std::atomic<std::size_t> done = 0;
  const auto run_row = [&](std::size_t row, int /*worker*/) {
    const Wide total = evaluate(own.diagram->bdd, own.weigh(row_of(row)), {},
                                diagram::Passes::Forward, query.context)
                           .total;
    found[row] = std::min(static_cast<double>(total), 1.0);
    query.context.report("cases", static_cast<double>(++done), static_cast<double>(rows));
  };
  if (query.budget.allows(query.context.threads() * own.diagram->stats.peak_bytes)) {
    query.context.parallel_for(rows, run_row);
  } else {
    for (std::size_t row = 0; row < rows; ++row) run_row(row, 0);
  }
  return found;
}

Importance TopEvent::importance(std::span<const double> chances, const QueryOptions& options) {
  State& own = *state_;
  own.check(chances, 1);
  // Only a diagram keeps the digits of a Birnbaum measure that is tiny beside the probability.
  constexpr double kCostWorthDigits = 2e10;
  own.plan(options);
  own.compile(kCostWorthDigits, options);
  if (!own.diagram) own.set_chances(chances);
  Query query(own.model, options, &own.preparation);
  Importance result;
  const auto start = [&](double probability) {
    const std::vector unmoved(chances.size(), probability);
    result = {probability, unmoved, unmoved, std::vector<double>(chances.size())};
  };
  const auto record = [&](int variable, const diagram::Chances& given, const Wide& slope) {
    const int place = own.places[variable];
    if (place < 0) return;
    const int on = occurring_state(own.model, variable);
    result.if_absent[place] = static_cast<double>(given[1 - on]);
    result.if_occurs[place] = static_cast<double>(given[on]);
    result.birnbaum[place] = static_cast<double>(slope) * (on == 1 ? 1 : -1);
  };
  if (own.diagram) {
    const diagram::Evaluation found =
        evaluate(own.diagram->bdd, own.weigh(chances), {}, diagram::Passes::Slopes, query.context);
    start(static_cast<double>(found.total));
    for (std::size_t event = 0; event < found.given.size(); ++event) {
      record(own.diagram->answers.variables[event], found.given[event], found.slopes[event]);
    }
    return result;
  }
  // The derivative of P(top) by a root's entry is P(top | that state).
  const Gradient found = engine::gradient(query, own.occurs, {});
  start(std::exp(found.value));
  const Wide total(result.probability);
  for (const int event : own.events) {
    const std::vector<double>& shares = found.factors[event].values;
    if (shares[0] == 0 && shares[1] == 0) continue;  // It is no ancestor of the top event.
    record(event, {Wide(shares[0]) * total, Wide(shares[1]) * total},
           Wide(shares[1] - shares[0]) * total);
  }
  return result;
}

}  // namespace tallynet
