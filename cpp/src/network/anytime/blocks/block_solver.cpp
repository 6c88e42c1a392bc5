#include "network/anytime/blocks/block_solver.hpp"

#include <array>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include "network/anytime/deadline.hpp"
#include "network/plan/costs.hpp"
#include "network/query/single_run.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/network.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet::anytime {
namespace {

using engine::Goal;

std::shared_ptr<const Gate> gate_of(const Term& term) {
  auto gate = std::make_shared<Gate>();
  for (const std::vector<int>& amounts : term.amounts) {
    std::vector<int> distinct = amounts;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    gate->inputs.push_back(std::make_shared<const Contribution>(
        Contribution{.amounts = std::move(distinct), .amount_of_state = amounts}));
  }
  gate->state_of_total = indices_below(term.cap + 1);
  return gate;
}

std::shared_ptr<const Gate> gate_of(const OrTerm& term) {
  const auto input = [](std::span<const double> hazards) {
    Contribution fires{{0, 1}};
    for (const double hazard : hazards)
      fires.probabilities.insert(fires.probabilities.end(),
                                 {std::exp(-hazard), -std::expm1(-hazard)});
    return fires;
  };
  auto gate = std::make_shared<Gate>(
      Gate{.combine = Combine::Max, .leak = input({&term.leak, 1}), .state_of_total = {0, 1}});
  for (const std::vector<double>& hazards : term.hazards)
    gate->inputs.push_back(std::make_shared<const Contribution>(input(hazards)));
  return gate;
}

/// Weights may lie further apart than doubles can: thousands of findings can give a state a prior
/// of exp(-2000). They then become a product of equal tables, which the engine multiplies safely.
std::vector<int> pieces_of(const FactorGraph& graph) {
  std::vector<int> pieces;
  const auto add = [&](double range) {
    pieces.push_back(1 + static_cast<int>(range / kWidestLog));
  };
  for (const Site& site : graph.sites) add(site.range());
  for (const Term& term : graph.terms) add(term.range());
  return pieces;
}

/// The graph's variables, then a node of one state for each further table, and last the terms'
/// totals. Rows that sum to 2 or more keep the tables from being taken for distributions.
Network network_of(const FactorGraph& graph, std::span<const int> pieces, int first_total) {
  std::vector<Node> nodes;
  std::vector<Node> totals;
  const auto add_table = [&](int states, std::vector<int> parents, std::size_t entries) {
    nodes.push_back({std::to_string(nodes.size()), States(states), std::move(parents),
                     std::vector<double>(entries, 2)});
  };
  const auto add_total = [&](int states, std::vector<int> parents,
                             std::shared_ptr<const Gate> gate) {
    const int index = first_total + static_cast<int>(totals.size());
    totals.push_back(
        {std::to_string(index), States(states), std::move(parents), {}, std::move(gate)});
    return index;
  };
  for (const Site& site : graph.sites) add_table(site.states(), {}, site.states());
  for (int v = 0; v < graph.size(); ++v) {
    for (int piece = 1; piece < pieces[v]; ++piece) add_table(1, {v}, graph.sites[v].states());
  }
  for (std::size_t next = graph.sites.size(); const Term& term : graph.terms) {
    std::vector<int> parents = term.axes;
    if (!term.counted.empty())
      parents.push_back(add_total(term.cap + 1, term.counted, gate_of(term)));
    for (int left = pieces[next++]; left > 0; --left) add_table(1, parents, term.weights->size());
  }
  for (const OrTerm& term : graph.ors) add_table(1, {add_total(2, term.causes, gate_of(term))}, 2);
  for (Node& node : totals) nodes.push_back(std::move(node));
  return Network(std::move(nodes), Rows::Keep);
}

Evidence findings(const Held& held, const Particle& particle) {
  Evidence evidence;
  for (int v = 0; v < std::ssize(held); ++v) {
    if (held[v] != 0) evidence.push_back({v, particle.states()[v]});
  }
  return evidence;
}

std::vector<int> free_variables(const Held& held) {
  std::vector<int> variables;
  for (int v = 0; v < std::ssize(held); ++v) {
    if (held[v] == 0) variables.push_back(v);
  }
  return variables;
}

/// Names an axis in any plan of one network.
int key_of(const engine::Axis& axis) { return 2 * (axis.variable + 1) + (axis.is_tally ? 1 : 0); }

}  // namespace

BlockSolver::BlockSolver(const FactorGraph& graph, const Strength& strength, std::size_t memory,
                         Context& context)
    : graph_(graph),
      pieces_(pieces_of(graph)),
      first_total_(
          std::accumulate(pieces_.begin(), pieces_.end(), static_cast<int>(graph.ors.size()))),
      network_(network_of(graph, pieces_, first_total_)) {
  options_.threads = 1;
  options_.memory = memory;
  options_.progress = [&context](const Progress& /*now*/) { context.poll(); };
  set_strength(strength);
}

void BlockSolver::set_strength(const Strength& strength) {
  set_parameters(network_, parameters(strength));
}

std::vector<double> BlockSolver::parameters(const Strength& strength) const {
  std::vector<double> values;
  const auto add = [&](double log, int pieces = 1) {
    const bool is_zero = log < -Strength::kForbidden / 2;
    values.push_back(is_zero ? 0 : std::exp(std::max(log / pieces, -kWidestLog)));
  };
  const auto add_priors = [&](int v) {
    for (const double prior : graph_.sites[v].priors) add(strength.priors * prior, pieces_[v]);
  };
  for (int v = 0; v < graph_.size(); ++v) add_priors(v);
  for (int v = 0; v < graph_.size(); ++v) {
    for (int piece = 1; piece < pieces_[v]; ++piece) add_priors(v);
  }
  for (std::size_t next = graph_.sites.size(); const Term& term : graph_.terms) {
    const int pieces = pieces_[next++];
    for (int piece = 0; piece < pieces; ++piece) {
      for (const Weight weight : *term.weights) add(strength.of(weight), pieces);
    }
  }
  for (const OrTerm& term : graph_.ors) {
    add(strength.of(term.quiet));
    add(strength.of(term.fires));
  }
  if (graph_.ors.empty()) return values;
  std::vector<double> all = parameter_values(network_);  // The noisy-ORs' links follow, unchanged.
  std::ranges::copy(values, all.begin());
  return all;
}

engine::Preparation& BlockSolver::preparation(const Held& held) {
  const auto [entry, is_new] = preparations_.try_emplace(held);
  if (is_new) {
    entry->second.roles.resize(network_.variables().size(), engine::Role::Free);
    for (std::size_t v = 0; v < held.size(); ++v) {
      if (held[v] != 0) entry->second.roles[v] = engine::Role::Observed;
    }
  }
  return entry->second;
}

/// A plan does not depend on the states of the held variables, so any will do.
engine::Request BlockSolver::request(engine::Query& query, Goal goal, const Held& held) const {
  Random random(0);
  return query.request(goal, findings(held, Particle(graph_, random)), free_variables(held));
}

std::vector<Join> BlockSolver::joins(Block& block, double seconds) {
  const Held& held = block.held;
  constexpr double kMostEntries = 1e15;
  engine::Query query(network_, options_, &preparation(held));
  engine::TreeSearch search = query.start(request(query, Goal::Sample, held), kMostEntries);
  if (!search.too_wide.empty()) return {};
  // The effort follows the cost of the plan, which falls as the search goes on.
  const Deadline deadline(seconds);
  for (int round = 0; round < 4 && !deadline.passed(); ++round)
    improve(search, deadline.left() / engine::kSecondsPerCost / search.run_cost(),
            engine::kHopelessSize, query.context);
  std::vector<Join> found;
  for (int n = 0; n < std::ssize(search.tree.nodes); ++n) {
    const engine::TreeNode& node = search.tree.nodes[n];
    if (!node.is_join()) continue;
    Join& join = found.emplace_back(
        Join{(node.work + engine::kCostPerEntry * node.size) * engine::kSecondsPerCost, {}});
    search.tree.for_each_axis(n, [&](const engine::Axis& axis, const std::array<int, 3>& places) {
      if (places[2] < 0) block.order.push_back(key_of(axis));
      const int variable = axis.variable;
      if (variable >= 0 && variable < graph_.size()) join.vertices.push_back(variable);
      if (variable >= first_total_)
        join.vertices.push_back(graph_.size() + variable - first_total_);
    });
  }
  return found;
}

double BlockSolver::seconds(double limit, bool maximise) {
  const Held held(graph_.size());
  constexpr double kTooLong = std::numeric_limits<double>::infinity();
  engine::Query query(network_, options_, &preparation(held));
  const engine::Request asked = request(query, maximise ? Goal::Explanation : Goal::Sample, held);
  try {
    const auto plans = engine::make_plans(query, asked, limit / engine::kSecondsPerCost);
    return plans && plans->parts.front().plan->fits ? plans->cost * engine::kSecondsPerCost
                                                    : kTooLong;
  } catch (const TooLarge&) {
    return kTooLong;
  }
}

/// Stores a plan that follows the block's order, unless the query's cache has one already.
void BlockSolver::plan_once(engine::Query& query, const engine::Request& asked,
                            const Block& block) const {
  constexpr double kRunsToPlanFor = 8;
  constexpr double kNeverAgain = 1e9;
  if (block.order.empty() || query.cache.use(query.structure, asked, options_.memory, 0)) return;
  engine::TreeSearch search = query.start(asked);
  engine::JoinTree tree(*search.problem);
  join_groups(tree);
  std::vector<int> turn(2 * network_.variables().size() + 2);
  for (int i = 0; i < std::ssize(block.order); ++i) turn[block.order[i]] = i + 1;
  std::set<std::pair<int, int>> by_turn;
  for (const int root : tree.roots) {
    for (const engine::OpenAxis& open : tree.axes(root))
      by_turn.emplace(turn[key_of(search.problem->axes[open.axis])], open.axis);
  }
  std::vector<int> order;
  order.reserve(by_turn.size());
  for (const auto& entry : by_turn) order.push_back(entry.second);
  join_in_order(tree, order);
  if (!search.too_wide.empty() || tree.cost() < search.tree.cost())
    search = {search.problem, std::move(tree), search.heuristic};
  engine::PlanSet plans = *engine::plans_of(query.finish(std::move(search)));
  plans.request = asked;
  query.cache.store(query.structure, asked, options_.memory,
                    {tune_plans(query, plans, kRunsToPlanFor), 0, kNeverAgain});
}

double BlockSolver::run(const Block& block, const Particle& particle, std::uint64_t seed,
                        Particle* drawn) {
  const Evidence evidence = findings(block.held, particle);
  engine::Query query(network_, options_, &preparation(block.held));
  const engine::Request request = query.request(Goal::Sample, evidence, free_variables(block.held));
  plan_once(query, request, block);
  try {
    const engine::SingleRun run(query, engine::choose_plans(query, request), evidence,
                                {drawn == nullptr ? 0U : 1U, seed});
    for (const engine::VariableAxis& target : run.plan.problem->targets) {
      if (drawn != nullptr) drawn->set(target.variable, run.state(target, 0));
    }
    return run.outcome.total.log();
  } catch (const ImpossibleEvidence&) {
    return kNever;
  }
}

double BlockSolver::log_total(const Block& block, const Particle& particle) {
  return run(block, particle, 0, nullptr);
}

double BlockSolver::draw(const Block& block, Particle& particle, Random& random) {
  return run(block, particle, random.bits(), &particle);
}

void BlockSolver::add_marginals(const Block& block, const Particle& particle, Sums& sums) {
  engine::Query query(network_, options_, &preparation(block.held));
  const Evidence evidence = findings(block.held, particle);
  plan_once(query, query.request(Goal::Marginals, evidence, free_variables(block.held)), block);
  const Posterior found = engine::infer(query, evidence, free_variables(block.held));
  for (std::size_t i = 0; i < found.variables.size(); ++i)
    sums.add(graph_.sites[found.variables[i]],
             std::span(found.probabilities).subspan(found.offsets[i]), 1);
}

void BlockSolver::maximise(const Held& held, Particle& particle, double limit) {
  QueryOptions options = options_;
  options.time_limit = limit;
  // A term's total follows from its variables, so it is maximised too; a noisy-OR's is summed.
  std::vector<int> variables = free_variables(held);
  const std::size_t free = variables.size();
  int total = first_total_;
  for (const Term& term : graph_.terms) {
    if (!term.counted.empty()) variables.push_back(total++);
  }
  const Evidence evidence = findings(held, particle);
  engine::Query query(network_, options);
  try {
    const engine::Request request = query.request(Goal::Explanation, evidence, variables);
    const engine::SingleRun run(query, engine::make_plans(query, request), evidence);
    for (std::size_t i = 0; i < free; ++i)
      particle.set(variables[i], run.state(run.plan.problem->targets[i], 0));
  } catch (const ImpossibleEvidence&) {
    return;
  }
}

}  // namespace tallynet::anytime
