// The movable part of a join tree, in a form where one rotation costs a few multiplications.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "network/plan/join_tree.hpp"
#include "support/random.hpp"

namespace tallynet::engine {

/// A join's size and work are the product of its children's sizes and a factor for each axis they
/// share. So a node keeps only its shared axes, and one bit for each axis that occurs under it.
class Rotations {
 public:
  /// Equally likely bounds on the factor by which a move may raise the cost.
  using Tolerances = std::array<float, 128>;

  /// `joins` is a connected set of the tree's joins, parents first.
  Rotations(const JoinTree& tree, std::span<const int> joins);

  [[nodiscard]] double cost() const { return cost_; }
  /// Each sweep tries one rotation at each join that is costly enough to matter.
  void sweep(int sweeps, const Tolerances& tolerances, Random& random);
  /// Writes the present shape, in the tree's own numbering.
  void copy_children(std::span<std::array<int, 2>> children) const;

 private:
  struct Shared {
    int bit;
    float size_factor;
    float work_factor;
    std::array<OpenAxis, 2> sides;
  };
  struct Node {
    std::array<int, 2> children{-1, -1};
    double size = 1;  ///< Of its whole shape.
    double density = 1;
    double cost = 0;
    std::vector<Shared> shared;
    bool maximises = false;
  };

  Shared share(int bit, const OpenAxis& first, const OpenAxis& second, OpenAxis& both) const;
  [[nodiscard]] bool occurs(int node, int bit) const {
    return ((occurrences_[node * words_ + bit / 64] >> (bit % 64)) & 1U) != 0;
  }
  void merge_occurrences(int node);
  void try_rotation(int top, std::uint64_t choice, double tolerance);

  const std::vector<Axis>& axes_;
  std::size_t joins_;
  std::vector<Node> nodes_;  ///< The joins, the root first, and then the fixed subtrees.
  std::vector<int> original_;
  double cost_ = 0;
  std::size_t words_ = 0;
  std::vector<std::uint64_t> occurrences_;
  // Scratch space, kept to save allocations.
  std::vector<int> costly_;
  std::vector<Shared> lower_;
  std::vector<Shared> upper_;
};

}  // namespace tallynet::engine
