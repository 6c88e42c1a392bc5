// What reduce hands on: small tables over axes, whose product is to be summed. They are called
// leaves because the planner builds a tree over them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "network/reduce/request.hpp"
#include "network/reduce/tally.hpp"
#include "support/wide.hpp"

namespace tallynet::engine {

/// A run of items in one of the pools below.
struct Range {
  int first = 0;
  int count = 0;

  template <class Pool>
  [[nodiscard]] auto in(Pool& pool) const {
    return std::span(pool.data() + first, static_cast<std::size_t>(count));
  }
};

struct Axis {
  int variable = 0;  ///< The variable, or the gate, that the axis stands for.
  int size = 0;      ///< For a tally, its width.
  int leaves = 0;    ///< How many hold it.
  bool maximised = false;
  bool is_tally = false;
  bool stands_for_node = false;  ///< The tally's final total serves as its gate's state.
  Tally tally;
};

/// An axis of one leaf.
struct Dimension {
  int axis = -1;
  int size = 1;
  int reach = 0;
  std::size_t stride = 0;
};

/// An Observed variable of a leaf: its state picks one of the leaf's blocks of values.
struct ObservedDimension {
  int variable = 0;
  std::size_t stride = 0;
};

/// A one in a sparse leaf, by its index along the leaf's variable and along its tally.
struct SparseEntry {
  int state = 0;
  int total = 0;
};

struct Leaf {
  Range dimensions;  ///< By increasing axis.
  Range observed;
  std::size_t size = 1;  ///< Of one block.
  std::size_t blocks = 1;
  std::size_t values = 0;            ///< Where its blocks start, in `wide_values` if `wide`.
  const double* borrowed = nullptr;  ///< The model's own entries, if they serve instead.
  bool wide = false;
  bool has_sources = false;  ///< Its values come from the model's numbers.
  /// A large leaf that only maps a variable to a total, or back, lists its ones and has no values.
  std::optional<Range> ones;
  int factor = -1;
  int soft = -1;             ///< The Soft variable whose weights are the values.
  int first_soft_state = 0;  ///< In `states`.
  int group = -1;            ///< The leaves of a small gate form a group, which is joined first.
};

/// A variable's axis. It has none if one state is left, if it is Observed, or if it plays no part.
struct VariableAxis {
  int variable = 0;
  Dimension dimension;
  Range states;   ///< The variable's state at each index of the axis.
  int leaf = -1;  ///< If the axis is a tally: the leaf in which it is the variable's state.
};

/// One of a gate's numbers, which was added into an entry of the problem's `values`.
struct GateSource {
  int factor = 0;
  int part = 0;  ///< As in model/parameter_layout.hpp.
  std::size_t position = 0;
  std::size_t entry = 0;
};

/// The states of one variable that a leaf keeps, and how far apart they lie in the model's table.
struct KeptStates {
  Range states;
  std::size_t stride = 0;
};

/// A leaf that is a copy of part of a table. It takes `run` entries in a row for each joint state.
struct TableSource {
  int factor = 0;
  Range kept;  ///< Outermost first.
  std::size_t run = 1;
  std::size_t entry = 0;  ///< Where the copy starts in the problem's `values`.
};

/// The planner reads only the shapes. The values are filled from their sources, and filled again
/// when the model's numbers change; see sources.hpp.
struct Problem {
  Flags flags;
  bool needs_total = true;
  bool approximate = false;   ///< Some gate is in rank-one form, so a total of zero proves nothing.
  std::vector<Leaf> scalars;  ///< The factors that came down to one number.
  Wide constant{1.0};         ///< Their product.
  std::vector<Axis> axes;
  std::vector<Leaf> leaves;
  std::vector<VariableAxis> targets;
  int joint_leaf = -1;  ///< Ones over the targets' axes, for Answer::Joint.

  std::vector<Dimension> dimensions;
  std::vector<ObservedDimension> observed;
  std::vector<int> states;
  std::vector<double> values;
  std::vector<Wide> wide_values;
  std::vector<SparseEntry> ones;
  std::vector<GateSource> gate_sources;
  std::vector<TableSource> table_sources;
  std::vector<KeptStates> kept_states;
  /// The factors whose very numbers shaped the problem, such as the equal priors of twins.
  std::vector<int> pinned;

  [[nodiscard]] const double* values_of(const Leaf& leaf) const {
    return leaf.borrowed != nullptr ? leaf.borrowed : values.data() + leaf.values;
  }
  [[nodiscard]] Wide first_value(const Leaf& leaf) const {
    return leaf.wide ? wide_values[leaf.values] : Wide(*values_of(leaf));
  }
  [[nodiscard]] double value_bytes() const {
    return static_cast<double>(values.size() * sizeof(double) + wide_values.size() * sizeof(Wide) +
                               ones.size() * sizeof(SparseEntry));
  }
  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(value_bytes()) + axes.size() * sizeof(Axis) +
           (leaves.size() + scalars.size()) * sizeof(Leaf) +
           gate_sources.size() * sizeof(GateSource) + targets.size() * sizeof(VariableAxis) +
           dimensions.size() * sizeof(Dimension);
  }
};

}  // namespace tallynet::engine
