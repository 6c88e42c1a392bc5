// A plan's steps prepared once and for all, for a plan that will run many times.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "network/run/large_step.hpp"

namespace tallynet::engine {

/// Which of (left, right, result) serve as (x, y, out), by the table that a step computes.
constexpr std::array<std::array<int, 3>, 3> kRolesFor{{{2, 1, 0}, {0, 2, 1}, {0, 1, 2}}};

/// The step of a join that computes one of its three tables from the other two.
LargeStep step_towards(int table, std::span<const Loop> loops, bool maximises, bool vectorised);

/// Joins that are small, or mostly zeros, become lists of their nonzero products. A table between
/// two such joins keeps only the entries that can matter.
struct CompiledPlan {
  struct Node {
    std::size_t first_product = 0;
    std::size_t end_product = 0;
    std::unique_ptr<std::array<LargeStep, 3>> large;  ///< Null if the join is listed.
    bool thinned = false;
    std::vector<std::uint32_t> kept;  ///< If thinned, where each entry lay in the full table.
  };

  std::vector<Node> nodes;
  std::vector<Product> products;
  std::vector<double> entries;  ///< By node.
  /// By readout, the state that each entry belongs to; empty for a large table.
  std::vector<std::vector<int>> states;
  Schedule schedule;
  bool skips_zeros = false;
  bool all_listed = true;
  double cost = 0;  ///< The predicted time of one run, in multiply-adds.

  /// None unless the join is listed.
  [[nodiscard]] std::span<const Product> products_of(int join) const {
    return {products.data() + nodes[join].first_product, products.data() + nodes[join].end_product};
  }
  [[nodiscard]] std::size_t bytes() const;
};

/// Whether a plan is unsliced and small enough for `compile`.
bool can_compile(const Plan& plan);

/// `rows` is how many cases will share each listed product. With `skips_zeros` it takes about as
/// long as thirty runs.
CompiledPlan compile(const Plan& plan, int rows, bool skips_zeros, Context& context);

}  // namespace tallynet::engine
