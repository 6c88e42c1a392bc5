// The steps of a run in order, with every table's place in one arena.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "network/plan/branches.hpp"
#include "network/plan/join_tree.hpp"

namespace tallynet::engine {

enum class Action : std::uint8_t {
  Load,  ///< Copies a leaf in, or finds it where it lies.
  Join,
  Seed,  ///< Sets the root's derivative to 1.
  Back,  ///< From a join's derivative to its children's.
  Read,  ///< Takes an answer from a table and its derivative.
  Trace  ///< From chosen entries of a join to entries of its children.
};

/// The arena starts with the tables that a branch hands on, to the trunk or to its own second pass.
/// All others lie in a workspace, of which each thread has one; their offsets have this added.
constexpr std::size_t kInWorkspace = std::size_t{1} << 63U;
/// The offset of a leaf that is read where it lies.
constexpr std::size_t kInPlace = std::numeric_limits<std::size_t>::max() - 1;

struct Step {
  Action action = Action::Load;
  std::array<bool, 2> into{};  ///< The children whose derivative Back computes.
  int index = 0;               ///< The node; for Read, the readout.
  std::size_t value = 0;       ///< The node's offset in the arena.
  /// Likewise for the derivatives of the left child, the right child and the node.
  std::array<std::size_t, 3> derivatives{};
};

/// A table from which a marginal or a derivative is read.
struct Readout {
  int node = 0;
  int place = -1;  ///< The axis to keep, in the tree's `open_axes`; -1 for the whole derivative.
  std::size_t offset = 0;  ///< In the run's results.
};

struct Schedule {
  std::vector<Step> steps;
  std::size_t collect_steps = 0;  ///< After these the root holds the total.
  /// The first pass starts with the steps of each branch, and the second ends with them. These hold
  /// where each branch's steps start, and where the last ends.
  std::vector<std::size_t> collect_branches;
  std::vector<std::size_t> distribute_branches;
  std::size_t shared_entries = 0;     ///< Before the first workspace.
  std::size_t workspace_entries = 0;  ///< For any branch. The trunk runs alone, and may take more.
  double arena_entries = 0;           ///< On one thread.
  int workspaces = 1;                 ///< How many branches may run at once.
  bool recomputes = false;            ///< Or saves memory in any other way.

  [[nodiscard]] double arena_entries_with(int threads) const {
    const auto each = static_cast<double>(workspace_entries);
    return std::max(arena_entries, static_cast<double>(shared_entries) + threads * each);
  }
  /// Adds workspaces for as long as they can be of use, and `allows` the arena's entries.
  void add_workspaces(const std::function<bool(double)>& allows);
};

/// How to trade time for memory. With `levels` above 0, most tables are dropped and computed again,
/// up to `levels` times. A table is kept if it is `ratio` times smaller than all that was dropped
/// below it.
struct Recomputation {
  int levels = 0;
  double ratio = 1;
  bool packs_small_tables = false;  ///< Otherwise they each keep a place, which is faster to plan.
};

/// For a tree with one root. Plans that choose states trace; the others differentiate. A run
/// `on_doubles` need not copy whole leaves.
Schedule make_schedule(const JoinTree& tree, std::span<const double> entries,
                       std::span<const Readout> readouts, Recomputation recomputation,
                       bool on_doubles, std::span<const Branch> branches = {});

}  // namespace tallynet::engine
