#include "network/plan/readouts.hpp"

#include <vector>

namespace tallynet::engine {

void choose_readouts(Plan& plan) {
  const Problem& problem = *plan.problem;
  const JoinTree& tree = plan.tree;
  plan.readouts.clear();
  plan.results = 0;
  const auto add = [&](int node, int place) {
    plan.readouts.push_back({node, place, plan.results});
    plan.results += place < 0 ? problem.leaves[node].size * problem.leaves[node].blocks
                              : tree.open_axes[place].size;
    return static_cast<int>(plan.readouts.size()) - 1;
  };
  const Answer answer = problem.flags.answer;
  if (answer == Answer::Joint) add(problem.joint_leaf, -1);
  if (answer == Answer::Derivatives) {
    // The results start with a place for each of the problem's values. Borrowed leaves follow.
    plan.results = problem.values.size();
    for (int n = 0; n < std::ssize(problem.leaves); ++n) {
      const Leaf& leaf = problem.leaves[n];
      if (leaf.borrowed != nullptr) {
        add(n, -1);
      } else if (leaf.has_sources) {
        plan.readouts.push_back({n, -1, leaf.values});
      }
    }
  }
  if (answer != Answer::Marginals) return;

  struct Smallest {
    int node = -1;
    int place = -1;
    int readout = -1;
  };
  std::vector<Smallest> smallest(problem.axes.size());
  for (int n = 0; n < std::ssize(tree.nodes); ++n) {
    if (tree.nodes[n].is_sparse) continue;
    const Range open_axes = tree.nodes[n].open_axes;
    for (int place = open_axes.first; place < open_axes.first + open_axes.count; ++place) {
      Smallest& best = smallest[tree.open_axes[place].axis];
      if (best.node < 0 || tree.nodes[n].size <= tree.nodes[best.node].size) best = {n, place};
    }
  }
  plan.readout_of_target.clear();
  plan.readout_of_target.reserve(problem.targets.size());
  plan.readouts.reserve(problem.targets.size());
  for (const VariableAxis& own_axis : problem.targets) {
    int readout = -1;
    if (own_axis.leaf >= 0) {
      int place = tree.nodes[own_axis.leaf].open_axes.first;
      while (tree.open_axes[place].axis != own_axis.dimension.axis) ++place;
      readout = add(own_axis.leaf, place);
    } else if (own_axis.dimension.axis >= 0) {
      Smallest& best = smallest[own_axis.dimension.axis];
      if (best.readout < 0) best.readout = add(best.node, best.place);
      readout = best.readout;
    }
    plan.readout_of_target.push_back(readout);
  }
}

}  // namespace tallynet::engine
