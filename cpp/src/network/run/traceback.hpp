// Walks a join tree from the root down, choosing at each join one of the products that made up an
// entry: the largest for a best explanation, or one drawn by weight for a sample.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "network/run/compiled_plan.hpp"
#include "network/run/kernels.hpp"
#include "network/run/loops.hpp"
#include "support/random.hpp"

namespace tallynet::engine {

template <class Number>
class Traceback {
 public:
  /// Follows `draws`, out of `all_draws`, and writes their indices along each variable's axis.
  Traceback(const Plan& plan, const CompiledPlan* compiled, std::span<const int> slice,
            std::span<const std::uint32_t> draws, std::size_t all_draws, Random& random,
            std::span<std::int32_t> choices, Context& context);

  void step(const Step& step, const Number* left, const Number* right);

 private:
  using Entries = std::vector<std::uint32_t>;  ///< One for each draw.
  /// Consecutive products along the longest loop.
  struct Block {
    Pair first{};
    Pair step{};
    int length = 1;
  };

  /// A random point along the running sums. It is above zero, so a product of zero is never chosen.
  Number mark_in(std::span<const Number> running_sums) {
    return running_sums.back() * Number(1 - random_.uniform());
  }
  std::size_t choose_among(std::span<const Number> weights, bool maximises);
  /// Goes through all the join's products for each draw, which is quickest if both are few.
  void choose_in_small_join(int join, const Entries& entries, const Number* left,
                            const Number* right, std::array<Entries, 2>& below);
  /// Lists all the join's products once, which pays if there are many draws.
  void draw_from_whole_join(const Entries& entries, std::size_t table_size, const Number* left,
                            const Number* right, std::array<Entries, 2>& below);
  /// The choice on the sparse leaf's side is one of its ones.
  void choose_in_sparse_join(int join, const Entries& entries, const Number* other,
                             std::array<Entries, 2>& below);
  void choose_entry_by_entry(const Entries& entries, bool maximises, const Number* left,
                             const Number* right, std::array<Entries, 2>& below);
  void group_by_entry(const Entries& entries, std::size_t table_size);
  void list_products_of(std::uint32_t entry);
  template <class Visit>
  void for_each_product(const Block& block, Visit visit) const;
  void weigh_blocks(const Number* left, const Number* right);
  Pair draw(const Number* left, const Number* right);
  [[nodiscard]] Pair best(const Number* left, const Number* right) const;
  Entries take_spare();
  void read_leaf(int leaf, const Entries& entries);

  const Plan& plan_;
  const CompiledPlan* compiled_;
  std::span<const int> slice_;
  std::span<const std::uint32_t> draws_;
  std::size_t all_draws_;
  Random& random_;
  std::span<std::int32_t> choices_;
  Context& context_;
  std::vector<char> decided_;     ///< By axis.
  std::vector<Entries> pending_;  ///< By node.
  std::vector<Entries> spare_;    ///< Lists that are done with, kept to save allocations.
  std::vector<Loop> loops_;
  std::vector<Product> products_;
  std::vector<Product> options_;  ///< Those that add to one entry.
  std::vector<std::uint32_t> order_;
  /// An entry's products are all sums of a block and an offset. Two short lists stand for one long
  /// one.
  std::vector<Block> blocks_;
  std::vector<Block> nested_;
  std::vector<Block> offsets_;        ///< Each of length 1.
  std::vector<Number> running_sums_;  ///< By block, or by product of a whole join.
};

}  // namespace tallynet::engine
