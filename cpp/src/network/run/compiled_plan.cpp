#include "network/run/compiled_plan.hpp"

#include <algorithm>
#include <utility>

namespace tallynet::engine {
namespace {

constexpr double kMostListedProducts = 1 << 22;

using Mask = std::vector<char>;

/// Where a leaf is nonzero for some state of its Observed variables.
Mask support_of_leaf(const Problem& problem, const Leaf& leaf) {
  Mask support(leaf.size);
  for (std::size_t block = 0; block < leaf.blocks; ++block) {
    for (std::size_t i = 0; i < leaf.size; ++i) {
      const std::size_t at = block * leaf.size + i;
      if ((leaf.wide ? problem.wide_values[leaf.values + at].mantissa
                     : problem.values_of(leaf)[at]) != 0)
        support[i] = 1;
    }
  }
  return support;
}

class Compiler {
 public:
  Compiler(const Plan& plan, int rows, Context& context)
      : plan_(plan), tree_(plan.tree), rows_(rows), context_(context), masks_(tree_.nodes.size()) {
    compiled_.nodes.resize(tree_.nodes.size());
    compiled_.entries = plan.layout.entries;
  }

  CompiledPlan run(bool skips_zeros) {
    compiled_.skips_zeros = skips_zeros;
    if (skips_zeros && plan_.problem->flags.prunes_zeros) find_supports();
    for (auto n = static_cast<int>(tree_.nodes.size()); n-- > 0;) {
      if (tree_.nodes[n].is_join()) prepare_join(n);
    }
    // A traceback finds entries by their place in the full tables.
    if (plan_.problem->flags.answer != Answer::States) thin_tables();
    for (const Readout& readout : plan_.readouts) label_entries(readout);
    compiled_.schedule = make_schedule(tree_, compiled_.entries, plan_.readouts, {}, rows_ == 1);
    std::vector<double> costs(tree_.nodes.size());
    for (const Step& step : compiled_.schedule.steps) {
      const double cost = cost_of(step);
      compiled_.cost += cost;
      costs[step.action == Action::Read ? plan_.readouts[step.index].node : step.index] += cost;
    }
    if (rows_ == 1) branch_out(costs);  // Threads share a table of cases by rows.
    return std::move(compiled_);
  }

 private:
  [[nodiscard]] std::array<int, 3> tables_of(int join) const {
    return {tree_.nodes[join].left, tree_.nodes[join].right, join};
  }
  [[nodiscard]] bool is_listable(int join) const {
    return tree_.nodes[join].work <= kMostListedProducts &&
           std::ranges::all_of(tables_of(join),
                               [&](int n) { return tree_.nodes[n].size < kMostListedEntries; });
  }
  [[nodiscard]] double cost_as_large(int join) const {
    const double entries = tree_.nodes[join].size;
    return kCostPerLargeStep + tree_.nodes[join].work + kCostPerCachedEntry * entries;
  }
  [[nodiscard]] double cost_as_listed(double products) const {
    return products * kCostPerListedProduct * (rows_ > 1 ? 2.0 / rows_ : 1);
  }

  /// The join's products in which each of the first `tables` tables is within its mask.
  std::span<const Product> live_products(int join, int tables) {
    context_.poll();
    loops_of(plan_, join, {}, loops_);
    std::span<Product> products = list_products(loops_, scratch_);
    for (int t = 0; t < tables; ++t) {
      const Mask& mask = masks_[tables_of(join)[t]];
      if (mask.empty()) continue;
      std::size_t kept = 0;
      for (const Product product : products) {
        products[kept] = product;
        kept += mask[entry_of(product, t)];
      }
      products = products.first(kept);
    }
    return products;
  }

  /// An empty mask means that every entry counts.
  void set_mask(int node, std::span<const Product> products, int table) {
    Mask& mask = masks_[node];
    mask.assign(static_cast<std::size_t>(tree_.nodes[node].size), 0);
    for (const Product product : products) mask[entry_of(product, table)] = 1;
    if (std::ranges::find(mask, 0) == mask.end()) mask = {};
  }

  void find_supports() {
    for (int n = 0; n < std::ssize(tree_.nodes); ++n) {
      const TreeNode& node = tree_.nodes[n];
      if (node.leaf >= 0) {
        Mask support = support_of_leaf(*plan_.problem, plan_.problem->leaves[node.leaf]);
        if (std::ranges::find(support, 0) != support.end()) masks_[n] = std::move(support);
      } else if (node.is_join() && is_listable(n) &&
                 !(masks_[node.left].empty() && masks_[node.right].empty())) {
        set_mask(n, live_products(n, 2), 2);
      }
    }
  }

  /// A mask starts as the entries that can be nonzero. Going down from the root, this narrows it to
  /// those that can also affect the total, and lists the join's products if that is faster.
  void prepare_join(int n) {
    CompiledPlan::Node& prepared = compiled_.nodes[n];
    const auto tables = tables_of(n);
    const bool masked = std::ranges::any_of(tables, [&](int t) { return !masks_[t].empty(); });
    // Packs have no other kernel.
    const auto is_better_listed = [&](double products) {
      return rows_ > 1 || cost_as_listed(products) <= cost_as_large(n);
    };
    if (is_listable(n) && (masked || is_better_listed(tree_.nodes[n].work))) {
      const std::span<const Product> products = live_products(n, 3);
      for (int t = 0; masked && t < 2; ++t) set_mask(tables[t], products, t);
      if (is_better_listed(static_cast<double>(products.size()))) {
        prepared.first_product = compiled_.products.size();
        compiled_.products.insert(compiled_.products.end(), products.begin(), products.end());
        prepared.end_product = compiled_.products.size();
        return;
      }
    }
    loops_of(plan_, n, {}, loops_);
    const auto towards = [&](int table) {
      return step_towards(table, loops_, tree_.nodes[n].maximises, true);
    };
    prepared.large =
        std::make_unique<std::array<LargeStep, 3>>(std::array{towards(0), towards(1), towards(2)});
    compiled_.all_listed = false;
  }

  void thin_tables() {
    std::vector<std::uint32_t> place;
    for (int parent = 0; parent < std::ssize(tree_.nodes); ++parent) {
      if (!tree_.nodes[parent].is_join() || compiled_.nodes[parent].large) continue;
      for (const int side : {0, 1}) {
        const int n = tables_of(parent)[side];
        CompiledPlan::Node& node = compiled_.nodes[n];
        if (masks_[n].empty() || node.large) continue;
        node.thinned = true;
        place.resize(masks_[n].size());
        for (std::size_t i = 0; i < place.size(); ++i) {
          place[i] = static_cast<std::uint32_t>(node.kept.size());
          if (masks_[n][i] != 0) node.kept.push_back(static_cast<std::uint32_t>(i));
        }
        compiled_.entries[n] = static_cast<double>(node.kept.size());
        renumber(compiled_.nodes[parent], side, place);
        renumber(node, 2, place);
      }
    }
  }

  void renumber(const CompiledPlan::Node& join, int table, std::span<const std::uint32_t> place) {
    for (std::size_t p = join.first_product; p < join.end_product; ++p) {
      Product& product = compiled_.products[p];
      Triple entries{entry_of(product, 0), entry_of(product, 1), entry_of(product, 2)};
      entries[table] = place[entries[table]];
      product = make_product(entries);
    }
  }

  void label_entries(const Readout& readout) {
    constexpr double kMostLabelled = 64;
    const CompiledPlan::Node& node = compiled_.nodes[readout.node];
    std::vector<int>& states = compiled_.states.emplace_back();
    if (readout.place < 0 || (!node.thinned && compiled_.entries[readout.node] > kMostLabelled))
      return;
    states.resize(static_cast<std::size_t>(compiled_.entries[readout.node]));
    for (std::size_t i = 0; i < states.size(); ++i) {
      const std::size_t entry = node.thinned ? node.kept[i] : i;
      states[i] = static_cast<int>(entry / plan_.layout.strides[readout.place] %
                                   tree_.open_axes[readout.place].size);
    }
  }

  [[nodiscard]] double cost_of(const Step& step) const {
    const double fixed = kCostPerCompiledStep / rows_;
    if (step.action != Action::Join && step.action != Action::Back) return fixed;
    const CompiledPlan::Node& node = compiled_.nodes[step.index];
    const int times = step.action == Action::Join ? 1 : int{step.into[0]} + int{step.into[1]};
    const auto products = static_cast<double>(node.end_product - node.first_product);
    return fixed + times * (node.large ? cost_as_large(step.index) : cost_as_listed(products));
  }

  /// Branches may have only the memory that a thread keeps anyway, or that the plan was allowed.
  void branch_out(std::span<const double> costs) {
    const std::vector<Branch> branches = find_branches(tree_, costs);
    if (branches.empty()) return;
    Schedule branched = make_schedule(tree_, compiled_.entries, plan_.readouts, {}, true, branches);
    const double most =
        std::max(kWarmEntries, plan_.schedule.arena_entries_with(plan_.schedule.workspaces));
    branched.add_workspaces([&](double entries) { return entries <= most; });
    if (branched.workspaces > 1) compiled_.schedule = std::move(branched);
  }

  const Plan& plan_;
  const JoinTree& tree_;
  int rows_;
  Context& context_;
  CompiledPlan compiled_;
  std::vector<Mask> masks_;
  std::vector<Loop> loops_;
  std::vector<Product> scratch_;
};

}  // namespace

LargeStep step_towards(int table, std::span<const Loop> loops, bool maximises, bool vectorised) {
  std::vector<Loop> turned;
  turned.reserve(loops.size());
  for (const Loop& loop : loops) turned.push_back(loop.permuted(kRolesFor[table]));
  return {std::move(turned), maximises, vectorised};
}

std::size_t CompiledPlan::bytes() const {
  std::size_t total = products.size() * sizeof(Product) + schedule.steps.size() * sizeof(Step);
  for (const Node& node : nodes) {
    total += sizeof(Node) + node.kept.size() * sizeof(std::uint32_t);
    for (int t = 0; node.large && t < 3; ++t) total += (*node.large)[t].bytes();
  }
  return total;
}

bool can_compile(const Plan& plan) {
  constexpr double kMostWork = 3e8;  // Beyond this, preparing is a small part of any run.
  constexpr std::size_t kMostNodes = 200000;
  return plan.fits && plan.problem->ones.empty() && plan.slicing.sizes.empty() &&
         !plan.schedule.recomputes && plan.stats.multiply_adds <= kMostWork &&
         plan.tree.nodes.size() <= kMostNodes;
}

CompiledPlan compile(const Plan& plan, int rows, bool skips_zeros, Context& context) {
  return Compiler(plan, rows, context).run(skips_zeros);
}

}  // namespace tallynet::engine
