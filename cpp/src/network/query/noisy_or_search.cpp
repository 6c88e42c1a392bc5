#include "network/query/noisy_or_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "network/query/scratch_network.hpp"
#include "network/reduce/logic/amounts.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/network.hpp"
#include "tallynet/parameters.hpp"
#include "tallynet/prepared.hpp"

namespace tallynet::engine {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// -ln P(the input does not fire), accurate for the smallest links too.
double hazard(const Contribution& input, int state) {
  const auto [quiet, fires] = quiet_or_fires(input, state);
  return fires < 0.5 ? -std::log1p(-fires) : -std::log(quiet);
}

struct RelaxedGate {
  int node;
  int fired_state;
  int first_helper;  ///< The nodes from here on hold the factor of each input.
};

std::vector<RelaxedGate> gates_to_relax(const Structure& structure, const Request& request) {
  constexpr std::size_t kFewestParents = 6;
  constexpr std::size_t kFewestParentsOfWidest = 18;
  std::vector<RelaxedGate> gates;
  std::vector<char> settled;
  std::size_t widest = 0;
  for (int v = 0; structure.bayesian && v < structure.variable_count(); ++v) {
    const Gate* gate = structure.factors[v].gate;
    if (gate == nullptr || gate->combine != Combine::Max || gate->inputs.size() < kFewestParents ||
        structure.states(v) != 2 || gate->state_of_total.size() != 2) {
      continue;
    }
    if (settled.empty()) {
      for (const Role role : request.roles)
        settled.push_back(static_cast<char>(role == Role::Fixed));
      for (const int target : request.targets) settled[target] = 1;
    }
    // A plan does well with equal links, and with a gate that is observed off.
    const auto differ = [](const Input& a, const Input& b) {
      return a->probabilities != b->probabilities;
    };
    const int fired_state = gate->state_of_total[1];
    if (fired_state == gate->state_of_total[0] || request.states[v] == 1 - fired_state ||
        std::ranges::adjacent_find(gate->inputs, differ) == gate->inputs.end() ||
        std::ranges::all_of(gate->inputs, [](const Input& input) { return is_exact(*input); }) ||
        !std::ranges::all_of(structure.factors[v].scope, [&](int p) { return settled[p] != 0; })) {
      continue;
    }
    gates.push_back({v, fired_state, 0});
    widest = std::max(widest, gate->inputs.size());
  }
  return widest >= kFewestParentsOfWidest ? gates : std::vector<RelaxedGate>();
}

/// Each gate becomes a root, and each of its inputs a one-state node under that root and the
/// parent. The search fills in their weights.
Network relaxed_network(const Model& model, std::span<RelaxedGate> gates) {
  ScratchNetwork network(model);
  for (RelaxedGate& gate : gates) {
    gate.first_helper = network.size();
    for (const int parent : std::vector(network.nodes[gate.node].parents))
      network.add_weights({gate.node, parent});
    network.make_weights(gate.node);
  }
  return network.build();
}

class Search {
 public:
  Search(Query& query, const Request& request, const Evidence& evidence,
         std::vector<RelaxedGate> gates)
      : best{request.targets, {}, -kInfinity},
        query_(query),
        structure_(query.structure),
        gates_(std::move(gates)),
        states_(request.states) {
    const Network network = relaxed_network(query.model, gates_);
    values_ = parameter_values(network);
    table_at_.resize(network.variables().size());
    for (const ParameterBlock& block : parameter_blocks(network))
      table_at_[block.factor] = block.offset;
    // The search gives a variable's likelihood itself, so that it can also choose the state.
    EvidencePattern pattern;
    for (const RelaxedGate& gate : gates_) {
      for (const int v : structure_.factors[gate.node].scope) {
        if (request.roles[v] != Role::Fixed) pattern.optional.push_back(v);
      }
    }
    pattern.optional = distinct(std::move(pattern.optional));
    for (const int v : pattern.optional)
      choices_.push_back({v, -1, std::vector<double>(structure_.states(v), 1)});
    for (const Finding& finding : evidence) {
      const auto choice = std::ranges::find(choices_, finding.variable, &Finding::variable);
      (choice == choices_.end() ? pattern.fixed.emplace_back() : *choice) = finding;
    }
    relaxed_ = std::make_unique<PreparedQuery>(
        network, std::move(pattern),
        QueryOptions{query.context.control(), request.targets, query.options.memory});
  }

  Explanation best;

  /// Searches all that agrees with the choices so far. False once the effort is spent.
  bool explore(std::vector<double> slopes, double first_stride = 0.5) {
    constexpr int kTries = 8;
    constexpr double kMostEffort = 2e10;
    constexpr double kRounding = 1e-12;
    std::vector<double> strides(slopes.size(), first_stride);  // Of the slopes' logarithms.
    std::vector<int> other_answer;
    std::vector<int> answer;
    for (int tries = 0; tries < kTries * first_stride; ++tries) {
      query_.context.poll();
      if (effort_ > kMostEffort) return false;
      const std::vector<double> used = slopes;
      const double bound = solve(slopes);
      if (bound <= best.log_probability + kRounding * (1 + std::abs(bound)) || bound == -kInfinity)
        return true;
      if (states_ != answer) other_answer = std::exchange(answer, states_);
      // The slope that suits one answer favours another, so each turn back halves the stride.
      for (std::size_t g = 0; g < slopes.size(); ++g) {
        const double wanted = std::log(slopes[g] / used[g]);
        if (tries > 0 && wanted * strides[g] < 0) strides[g] /= 2;
        strides[g] = std::copysign(strides[g], wanted);
        slopes[g] = used[g] * std::exp(std::copysign(
                                  std::min(std::abs(wanted), std::abs(strides[g])), wanted));
      }
      if (slopes == used) break;
    }
    const auto is_open = [](const Finding& choice) {
      return std::ranges::count_if(choice.likelihood, [](double weight) { return weight > 0; }) > 1;
    };
    auto choice = std::ranges::find_if(choices_, [&](const Finding& own) {
      return !other_answer.empty() && answer[own.variable] != other_answer[own.variable];
    });
    if (choice == choices_.end()) choice = std::ranges::find_if(choices_, is_open);
    if (choice == choices_.end()) return true;  // One assignment is left, and it has been scored.
    const std::vector<double> weights = choice->likelihood;
    const int state = answer[choice->variable];
    std::ranges::fill(choice->likelihood, 0);
    choice->likelihood[state] = weights[state];
    bool finished = explore(slopes);
    choice->likelihood = weights;
    choice->likelihood[state] = 0;
    finished = finished && explore(slopes);
    choice->likelihood = weights;
    return finished;
  }

 private:
  /// Calls visit(input, parent or -1 for the leak, where the input's table starts).
  template <class Visit>
  void for_each_input(const RelaxedGate& relaxed, Visit visit) const {
    const FactorView& factor = structure_.factors[relaxed.node];
    visit(factor.gate->leak, -1, table_at_[relaxed.node]);
    for (std::size_t i = 0; i < factor.gate->inputs.size(); ++i)
      visit(*factor.gate->inputs[i], factor.scope[i], table_at_[relaxed.first_helper + i]);
  }

  void fill_in(const RelaxedGate& gate, double slope) {
    const double log_scale = -slope * std::log1p(1 / slope) - std::log1p(slope);
    for_each_input(gate, [&](const Contribution& input, int parent, std::size_t at) {
      for (int state = 0, states = input.states(); state < states; ++state) {
        // One factor that lifts the bound to 1 is enough, and keeps a certain link finite.
        const double lift = std::min(slope * hazard(input, state), -log_scale);
        values_[at + gate.fired_state * states + state] =
            std::exp(lift + (parent < 0 ? log_scale : 0));
        values_[at + (1 - gate.fired_state) * states + state] = quiet_or_fires(input, state)[0];
      }
    });
  }

  /// Maximises the relaxed network and scores its answer. Returns the bound, and leaves in `slopes`
  /// those that are exact for the answer.
  double solve(std::vector<double>& slopes) {
    constexpr double kExtreme = 1e100;
    for (std::size_t g = 0; g < gates_.size(); ++g) fill_in(gates_[g], slopes[g]);
    relaxed_->set_parameters(values_);
    effort_ += kCostPerLeaf / 2 * static_cast<double>(table_at_.size());
    Explanation found;
    try {
      found = relaxed_->explain(choices_);
    } catch (const ImpossibleEvidence&) {
      return -kInfinity;
    }
    effort_ += found.stats.seconds / kSecondsPerCost;
    add_stats(best.stats, found.stats);
    for (std::size_t i = 0; i < found.states.size(); ++i)
      states_[found.variables[i]] = found.states[i];

    double score = found.log_probability;
    for (std::size_t g = 0; g < gates_.size(); ++g) {
      const RelaxedGate& gate = gates_[g];
      if (states_[gate.node] != gate.fired_state) continue;
      double total = 0;
      for_each_input(gate, [&](const Contribution& input, int parent, std::size_t at) {
        const int state = parent < 0 ? 0 : states_[parent];
        total += hazard(input, state);
        score -= std::log(values_[at + gate.fired_state * input.states() + state]);
      });
      score += std::log(-std::expm1(-total));
      // An answer in which nothing can fire asks for an endless slope, which would overshoot.
      slopes[g] =
          std::clamp(total == 0 ? 16 * slopes[g] : 1 / std::expm1(total), 1 / kExtreme, kExtreme);
    }
    if (score > best.log_probability) {
      best.log_probability = score;
      best.states = std::move(found.states);
    }
    return found.log_probability;
  }

  Query& query_;
  const Structure& structure_;
  std::vector<RelaxedGate> gates_;
  std::vector<int> states_;  ///< By variable, in the last answer.
  Evidence choices_;         ///< A likelihood for each variable that the search may branch on.
  std::unique_ptr<PreparedQuery> relaxed_;
  std::vector<double> values_;
  std::vector<std::size_t> table_at_;  ///< By node of the relaxed network, in `values_`.
  double effort_ = 0;
};

}  // namespace

std::optional<Explanation> search_through_noisy_ors(Query& query, const Request& request,
                                                    const Evidence& evidence) {
  if (query.is_prepared()) return std::nullopt;  // It was asked to keep to one plan.
  std::vector<RelaxedGate> gates = gates_to_relax(query.structure, request);
  if (gates.empty()) return std::nullopt;
  const std::vector<double> slopes(gates.size(), 1);
  Search search(query, request, evidence, std::move(gates));
  if (!search.explore(slopes, 4)) return std::nullopt;
  if (search.best.log_probability == -kInfinity) query.structure.contradiction(-1);
  return std::move(search.best);
}

}  // namespace tallynet::engine
