#include "network/query/predictions.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "network/reduce/gate_parts.hpp"

namespace tallynet::engine {
namespace {

/// The weight of "no input has fired", and of "one has". Keeping both avoids a subtraction.
using Split = std::array<double, 2>;

Split either(const Split& a, const Split& b) {
  return {a[0] * b[0], a[1] * (b[0] + b[1]) + a[0] * b[1]};
}

class Predictor {
 public:
  Predictor(Query& query, const PlanSet::Part& part, const Case& evidence)
      : structure_(query.structure),
        plan_(*part.plan),
        evidence_(evidence),
        runner(plan_, part.compiled.get(), query.context),
        above_(plan_.tree.nodes.size(), -1),
        slot_(plan_.tree.nodes.size(), -1),
        home_(plan_.problem->axes.size()),
        axis_of_(structure_.variable_count()) {
    for (int n = 0; n < std::ssize(above_); ++n) {
      const TreeNode& node = plan_.tree.nodes[n];
      if (node.is_join()) above_[node.left] = above_[node.right] = n;
      for (int i = 0; node.leaf >= 0 && i < node.open_axes.count; ++i) {
        const int place = node.open_axes.first + i;
        // A tally that stands for its node does so in the leaf that has its output.
        const OpenAxis& open_axis = plan_.tree.open_axes[place];
        if (open_axis.reach <= 0) home_[open_axis.axis] = {n, place};
      }
    }
    for (const VariableAxis& target : plan_.problem->targets) axis_of_[target.variable] = &target;
  }

  Split split_of(int variable) {
    const Gate& gate = *structure_.factors[variable].gate;
    Split whole = quiet_or_fires(gate.leak, 0);
    path_.clear();
    const std::span<const int> parents = structure_.parents(variable);
    for (std::size_t i = 0; i < parents.size(); ++i) {
      const VariableAxis& parent = *axis_of_[parents[i]];
      const auto states = parent.states.in(plan_.problem->states);
      if (parent.dimension.axis >= 0) {
        split_leaf(home_[parent.dimension.axis], states, *gate.inputs[i]);
      } else {
        const int known = states.size() == 1 ? states[0] : evidence_.states[parents[i]];
        whole = either(whole, quiet_or_fires(*gate.inputs[i], known));
      }
    }
    std::ranges::sort(path_);  // Children come before their parent.
    for (const int node : path_) {
      if (plan_.tree.nodes[node].is_join()) split_join(node);
      if (!plan_.tree.axes(node).empty()) continue;
      // With no axis left, this part of the network is independent of the rest.
      const auto& [quiet, fired] = tables_[slot_[node]];
      const double total = quiet[0] + fired[0];
      whole = either(whole, {quiet[0] / total, fired[0] / total});
    }
    for (const int node : path_) slot_[node] = -1;
    return whole;
  }

 private:
  struct Home {
    int leaf = 0;
    int place = 0;
  };
  using Tables = std::array<std::vector<double>, 2>;

  /// Gives a node and those above it, as far as the first without axes, a pair of tables.
  void add_path(int node) {
    for (; slot_[node] < 0; node = above_[node]) {
      slot_[node] = static_cast<int>(path_.size());
      path_.push_back(node);
      if (tables_.size() < path_.size()) tables_.emplace_back();
      for (std::vector<double>& table : tables_[slot_[node]])
        table.resize(static_cast<std::size_t>(plan_.layout.entries[node]));
      if (plan_.tree.axes(node).empty()) return;
    }
  }

  void split_leaf(Home home, std::span<const int> states, const Contribution& input) {
    const bool is_new = slot_[home.leaf] < 0;
    add_path(home.leaf);
    auto& [quiet, fired] = tables_[slot_[home.leaf]];
    const std::size_t stride = plan_.layout.strides[home.place];
    for (std::size_t i = 0; i < quiet.size(); ++i) {
      const Split before =
          is_new ? Split{runner.table(home.leaf)[i], 0} : Split{quiet[i], fired[i]};
      const Split after = either(before, quiet_or_fires(input, states[i / stride % states.size()]));
      quiet[i] = after[0];
      fired[i] = after[1];
    }
  }

  void split_join(int join) {
    const int left = plan_.tree.nodes[join].left;
    const int right = plan_.tree.nodes[join].right;
    const auto is_split = [&](int node) {
      return slot_[node] >= 0 && !plan_.tree.axes(node).empty();
    };
    const auto part = [&](int node, int which) {
      return is_split(node) ? tables_[slot_[node]][which].data() : runner.table(node);
    };
    auto& [quiet, fired] = tables_[slot_[join]];
    runner.rejoin(join, part(left, 0), part(right, 0), quiet);
    if (!is_split(left) || !is_split(right))
      return runner.rejoin(join, part(left, 1), part(right, 1), fired);
    more_.resize(fired.size());
    runner.rejoin(join, part(left, 1), runner.table(right), fired);
    runner.rejoin(join, part(left, 0), part(right, 1), more_);
    for (std::size_t i = 0; i < fired.size(); ++i) fired[i] += more_[i];
  }

  const Structure& structure_;
  const Plan& plan_;
  const Case& evidence_;

 public:
  Runner<double> runner;

 private:
  std::vector<int> above_;                    ///< By node: the join that takes it.
  std::vector<int> slot_;                     ///< By node: its place in `tables_`, or -1.
  std::vector<Home> home_;                    ///< By axis: a leaf that has it.
  std::vector<const VariableAxis*> axis_of_;  ///< By variable.
  std::vector<int> path_;
  std::vector<Tables> tables_;
  std::vector<double> more_;
};

}  // namespace

std::optional<PlanSet::Part> plan_predictions(Query& query, const Request& request,
                                              const Excerpts& excerpts, std::vector<int>& sinks) {
  constexpr std::size_t kFewestGates = 8;
  const Structure& structure = query.structure;
  // Barren parents must be roots, or they would bring tables into the evidence's plan.
  const auto adds_nothing = [&](int parent) {
    return !excerpts.is_barren(parent) || structure.parents(parent).empty();
  };
  const auto is_predictable = [&](int node) {
    const Gate* gate = structure.factors[node].gate;
    return excerpts.is_barren(node) && gate != nullptr && gate->combine == Combine::Max &&
           Output(*gate, structure.states(node)).last_row() == 1 &&
           std::ranges::all_of(structure.parents(node), adds_nothing);
  };
  PlanSet::Part part;
  std::ranges::copy_if(sinks, std::back_inserter(part.predicted), is_predictable);
  if (part.predicted.size() < kFewestGates || !request.flags.uses_tallies) return std::nullopt;

  // A plan that draws states keeps every table of its first pass.
  Request parents{{.answer = Answer::States}, request.roles, request.states};
  std::vector<char> taken(request.roles.size());
  for (const int gate : part.predicted) {
    for (const int parent : structure.parents(gate)) {
      if (std::exchange(taken[parent], 1) == 0) parents.targets.push_back(parent);
    }
  }
  part.plan = std::make_shared<const Plan>(
      query.finish(query.start(parents), static_cast<double>(part.predicted.size())));
  if (!can_compile(*part.plan) || !query.budget.allows(4 * part.plan->stats.peak_bytes))
    return std::nullopt;
  part.compiled = std::make_shared<const CompiledPlan>(compile(*part.plan, 1, true, query.context));
  std::erase_if(sinks, is_predictable);
  return part;
}

bool predict(Query& query, const PlanSet::Part& part, const Case& evidence,
             std::span<double* const> out) {
  Predictor predictor(query, part, evidence);
  if (!predictor.runner.collect(evidence, {})) return false;
  for (const int gate : part.predicted) {
    query.context.poll();
    const Split split = predictor.split_of(gate);
    const int states = query.structure.states(gate);
    const Output output(*query.structure.factors[gate].gate, states);
    for (int s = 0; s < states; ++s)
      out[gate][s] = split[0] * output.probability(0, s) + split[1] * output.probability(1, s);
  }
  return predictor.runner.in_range();
}

}  // namespace tallynet::engine
