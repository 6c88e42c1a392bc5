// What reduce hands on: small tables ("leaves") over axes, whose product is to be summed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "reduce/request.hpp"
#include "reduce/tally.hpp"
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
struct Use {
  int axis = -1;
  int size = 1;
  int reach = 0;
  std::size_t stride = 0;
};

/// A Late variable of a leaf: its state picks one of the leaf's blocks of values.
struct LateUse {
  int variable = 0;
  std::size_t stride = 0;
};

struct Leaf {
  Range uses;  ///< By increasing axis.
  Range late;
  std::size_t size = 1;  ///< Of one block.
  std::size_t blocks = 1;
  std::size_t values = 0;            ///< Where its blocks start, in `wide_values` if `wide`.
  const double* borrowed = nullptr;  ///< The model's own entries, if they serve instead.
  bool wide = false;
  int factor = -1;
  int soft = -1;             ///< The Soft variable whose weights are the values.
  int first_soft_state = 0;  ///< In `states`.
  int group = -1;  ///< Neighbouring leaves of one group are joined into a dense table first.
};

/// Where a variable went. With no axis it has one state left, is Late, or plays no part.
struct Placement {
  int variable = 0;
  Use use;
  Range states;   ///< The variable's state at each index of the axis.
  int leaf = -1;  ///< Set when only this leaf has the axis with that meaning.
};

/// A run of the model's numbers that was added into a run of a leaf's entries, for gradients.
struct Source {
  static constexpr int kTable = -1;
  static constexpr int kLeak = -2;
  static constexpr int kOutput = -3;

  int leaf = 0;
  int part = kTable;  ///< One of the above, or a gate's input.
  std::size_t position = 0;
  std::size_t entry = 0;
  std::size_t count = 1;
};

struct Problem {
  Goal goal = Goal::Marginals;
  bool needs_total = true;
  bool approximate = false;  ///< Some gate is in rank-one form, so a total of zero proves nothing.
  Wide constant{1.0};        ///< The product of the factors that came down to one known number.
  std::vector<Axis> axes;
  std::vector<Leaf> leaves;
  std::vector<Placement> targets;
  int joint_leaf = -1;  ///< Ones over the targets' axes, for Goal::Joint.

  std::vector<Use> uses;
  std::vector<LateUse> late;
  std::vector<int> states;
  std::vector<double> values;
  std::vector<Wide> wide_values;
  std::vector<Source> sources;

  [[nodiscard]] const double* values_of(const Leaf& leaf) const {
    return leaf.borrowed != nullptr ? leaf.borrowed : values.data() + leaf.values;
  }
  [[nodiscard]] double value_bytes() const {
    return static_cast<double>(values.size() * sizeof(double) + wide_values.size() * sizeof(Wide));
  }
  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(value_bytes()) + axes.size() * sizeof(Axis) +
           leaves.size() * sizeof(Leaf) + targets.size() * sizeof(Placement) +
           uses.size() * sizeof(Use);
  }
};

}  // namespace tallynet::engine
