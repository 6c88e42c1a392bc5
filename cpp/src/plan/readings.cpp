#include "plan/readings.hpp"

#include <vector>

namespace tallynet::engine {

void choose_readings(Plan& plan) {
  const Problem& problem = *plan.problem;
  const JoinTree& tree = plan.tree;
  plan.readings.clear();
  plan.results = 0;
  const auto add = [&](int node, int place) {
    plan.readings.push_back({node, place, plan.results});
    plan.results += place < 0 ? problem.leaves[node].size : tree.held[place].size;
    return static_cast<int>(plan.readings.size()) - 1;
  };
  if (problem.goal == Goal::Joint) add(problem.joint_leaf, -1);
  if (problem.goal == Goal::Gradient) {
    for (int leaf = 0; leaf < std::ssize(problem.leaves); ++leaf) add(leaf, -1);
  }
  if (problem.goal != Goal::Marginals) return;

  struct Smallest {
    int node = -1;
    int place = -1;
    int reading = -1;
  };
  std::vector<Smallest> smallest(problem.axes.size());
  for (int n = 0; n < std::ssize(tree.nodes); ++n) {
    const Range held = tree.nodes[n].held;
    for (int place = held.first; place < held.first + held.count; ++place) {
      Smallest& best = smallest[tree.held[place].axis];
      if (best.node < 0 || tree.nodes[n].size <= tree.nodes[best.node].size) best = {n, place};
    }
  }
  plan.reading_of_target.clear();
  plan.reading_of_target.reserve(problem.targets.size());
  plan.readings.reserve(problem.targets.size());
  for (const Placement& placement : problem.targets) {
    int reading = -1;
    if (placement.leaf >= 0) {
      int place = tree.nodes[placement.leaf].held.first;
      while (tree.held[place].axis != placement.use.axis) ++place;
      reading = add(placement.leaf, place);
    } else if (placement.use.axis >= 0) {
      Smallest& best = smallest[placement.use.axis];
      if (best.reading < 0) best.reading = add(best.node, best.place);
      reading = best.reading;
    }
    plan.reading_of_target.push_back(reading);
  }
}

}  // namespace tallynet::engine
