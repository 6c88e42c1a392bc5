#include "network/plan/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "network/plan/arena_map.hpp"

namespace tallynet::engine {
namespace {

class Scheduler {
 public:
  Scheduler(const JoinTree& tree, std::span<const double> entries,
            std::span<const Readout> readouts, Recomputation recomputation, bool on_doubles,
            std::span<const Branch> branches)
      : tree_(tree),
        branches_(branches),
        traces_(tree.problem->flags.answer == Answer::States),
        tables_(tree.nodes.size()),
        next_readout_(readouts.size()),
        shared_(recomputation.packs_small_tables ? 0 : kSmallTable),
        workspace_(shared_) {
    for (int r = 0; r < std::ssize(readouts); ++r) {
      next_readout_[r] = std::exchange(tables_[readouts[r].node].first_readout, r);
    }
    for (std::size_t n = 0; n < tables_.size(); ++n) {
      // The cap keeps offsets from wrapping in a plan that will only be described.
      tables_[n].entries = static_cast<std::size_t>(std::min(entries[n], 0x1p44));
      overflow_ += entries[n] - static_cast<double>(tables_[n].entries);
    }
    for (std::size_t n = 0; on_doubles && n < tree.problem->leaves.size(); ++n) {
      const Leaf& leaf = tree.problem->leaves[n];
      tables_[n].in_place =
          leaf.soft < 0 && !leaf.wide && !leaf.ones && leaf.size == tables_[n].entries;
    }
    schedule_.recomputes = recomputation.packs_small_tables || recomputation.levels > 0;
    mark_what_is_needed(recomputation);
  }

  Schedule run() {
    schedule_.steps.reserve(2 * tables_.size() + next_readout_.size());
    hands_on_kept_tables_ = true;
    schedule_.collect_branches = for_each_subtree([&](int top) { compute(top); });
    hands_on_kept_tables_ = false;
    const int root = tree_.roots.front();
    compute(root);
    schedule_.collect_steps = schedule_.steps.size();
    if (tables_[root].revisited) {
      if (!traces_) seed(root);
      distribute(root);
    }
    const std::size_t trunk_entries = workspace_.clear();
    if (!traces_ && tables_[root].revisited) {
      schedule_.distribute_branches = for_each_subtree([&](int top) {
        if (tables_[top].revisited) distribute(top);
      });
    }
    schedule_.shared_entries = shared_.size();
    schedule_.arena_entries =
        overflow_ +
        static_cast<double>(shared_.size() + std::max(trunk_entries, schedule_.workspace_entries));
    return std::move(schedule_);
  }

 private:
  static constexpr std::size_t kSmallTable = 64;
  static constexpr std::size_t kNowhere = std::numeric_limits<std::size_t>::max();
  static constexpr int kNeverKept = std::numeric_limits<int>::max();

  struct Table {
    std::size_t entries = 0;
    std::size_t value = kNowhere;
    std::size_t derivative = kNowhere;
    std::size_t peak = 0;  ///< The memory that computing it takes.
    int first_readout = -1;
    int drops = kNeverKept;  ///< How many more times it is dropped once its parent is computed.
    bool revisited = false;  ///< Whether the second pass reaches it.
    bool in_place = false;
    bool tops_branch = false;
  };

  /// Returns where the steps of each branch start, and where the last ends.
  template <class Visit>
  std::vector<std::size_t> for_each_subtree(Visit visit) {
    std::vector<std::size_t> bounds;
    for (const Branch& branch : branches_) {
      if (bounds.empty()) bounds.push_back(schedule_.steps.size());
      shared_.forget_free_blocks();  // What another branch has freed may still be in use.
      for (const int top : branch) visit(top);
      bounds.push_back(schedule_.steps.size());
      schedule_.workspace_entries = std::max(schedule_.workspace_entries, workspace_.clear());
    }
    return bounds;
  }

  void mark_what_is_needed(Recomputation recomputation) {
    const auto count = static_cast<int>(tables_.size());
    for (int n = 0; n < count; ++n) {
      const TreeNode& node = tree_.nodes[n];
      Table& table = tables_[n];
      table.peak = table.entries;
      table.revisited = table.first_readout >= 0;
      if (!node.is_join()) continue;
      const auto [first, second] = in_order_of_computing(node);
      const Table& a = tables_[first];
      const Table& b = tables_[second];
      table.peak = std::max({a.peak, a.entries + b.peak, a.entries + b.entries + table.entries});
      table.revisited = table.revisited || a.revisited || b.revisited;
    }
    if (traces_) tables_[tree_.roots.front()].revisited = true;
    for (int n = count; n-- > 0;) {
      const TreeNode& node = tree_.nodes[n];
      if (!node.is_join() || !tables_[n].revisited) continue;
      if (tree_.problem->flags.maximises && !node.maximises) {
        tables_[n].revisited = false;
        continue;
      }
      for (const auto& [child, sibling] :
           {std::pair(node.left, node.right), {node.right, node.left}}) {
        Table& table = tables_[child];
        if (traces_) table.revisited = true;
        if (traces_ || tables_[sibling].revisited || table.first_readout >= 0 ||
            recomputation.levels > 0) {
          table.drops = recomputation.levels;
        }
      }
    }
    for (const Branch& branch : branches_) {
      for (const int top : branch) {
        tables_[top].tops_branch = !traces_;  // A trace draws its random numbers in one order.
        tables_[top].drops = 0;
      }
    }
    for (int level = recomputation.levels - 1; level >= 0; --level) {
      choose_checkpoints(level, std::pow(recomputation.ratio, recomputation.levels - level));
    }
  }

  /// A checkpoint is a table that is kept so that those above it can be recomputed. This promotes
  /// some checkpoints of one level to the next, wherever enough has been dropped below them.
  void choose_checkpoints(int level, double ratio) {
    std::vector<double> dropped(tables_.size());
    for (std::size_t n = 0; n < tables_.size(); ++n) {
      const TreeNode& node = tree_.nodes[n];
      const auto entries = static_cast<double>(tables_[n].entries);
      dropped[n] = entries + (node.is_join() ? dropped[node.left] + dropped[node.right] : 0);
      if (tables_[n].drops != level + 1 || dropped[n] < ratio * entries) continue;
      tables_[n].drops = level;
      dropped[n] = 0;
    }
  }

  /// The child that needs more room beyond its result goes first (Sethi and Ullman).
  [[nodiscard]] std::pair<int, int> in_order_of_computing(const TreeNode& node) const {
    const Table& left = tables_[node.left];
    const Table& right = tables_[node.right];
    return left.peak - left.entries >= right.peak - right.entries
               ? std::pair(node.left, node.right)
               : std::pair(node.right, node.left);
  }

  std::size_t take(std::size_t entries, bool handed_on) {
    if (handed_on) return shared_.take(entries);
    const std::optional<std::size_t> freed = shared_.reuse(entries);
    return freed ? *freed : kInWorkspace + workspace_.take(entries);
  }

  void release(std::size_t& offset, const Table& table) {
    if (offset == kNowhere || offset == kInPlace) return;
    (offset < kInWorkspace ? shared_ : workspace_).give_back(offset % kInWorkspace, table.entries);
    offset = kNowhere;
  }

  Step& emit(Action action, int n) {
    const TreeNode& node = tree_.nodes[n];
    const Table& left = tables_[node.is_join() ? node.left : n];
    const Table& right = tables_[node.is_join() ? node.right : n];
    return schedule_.steps.emplace_back(
        Step{action,
             {left.revisited, right.revisited},
             n,
             tables_[n].value,
             {left.derivative, right.derivative, tables_[n].derivative}});
  }

  void compute(int top) {
    if (tables_[top].value == kNowhere) to_compute_.push_back(top);
    while (!to_compute_.empty()) {
      const int n = to_compute_.back();
      const TreeNode& node = tree_.nodes[n];
      if (node.is_join()) {
        const auto [first, second] = in_order_of_computing(node);
        const int missing = tables_[first].value == kNowhere ? first : second;
        if (tables_[missing].value == kNowhere) {
          to_compute_.push_back(missing);
          continue;
        }
      }
      to_compute_.pop_back();
      tables_[n].value = tables_[n].in_place ? kInPlace
                                             : take(tables_[n].entries,
                                                    hands_on_kept_tables_ && tables_[n].drops == 0);
      emit(node.is_join() ? Action::Join : Action::Load, n);
      if (!node.is_join()) continue;
      for (const int child : {node.left, node.right}) {
        Table& table = tables_[child];
        if (table.drops == 0) continue;
        --table.drops;
        release(table.value, table);
      }
    }
  }

  void read(int n) {
    for (int r = tables_[n].first_readout; r >= 0; r = next_readout_[r])
      emit(Action::Read, n).index = r;
  }

  void seed(int root) {
    tables_[root].derivative = take(1, false);
    emit(Action::Seed, root);
    read(root);
  }

  /// Goes down from `top`, but not into a branch.
  void distribute(int top) {
    for (std::vector<int> pending{top}; !pending.empty();) {
      const int n = pending.back();
      pending.pop_back();
      const TreeNode& node = tree_.nodes[n];
      if (node.is_join()) {
        const auto [first, second] = in_order_of_computing(node);
        for (const auto& [child, sibling] : {std::pair(first, second), {second, first}}) {
          if (traces_ || tables_[sibling].revisited || tables_[child].first_readout >= 0)
            compute(child);
        }
        for (const int child : {first, second}) {
          if (!tables_[child].revisited) continue;
          if (!traces_)
            tables_[child].derivative = take(tables_[child].entries, tables_[child].tops_branch);
          if (!tables_[child].tops_branch) pending.push_back(child);
        }
        if (traces_) {
          emit(Action::Trace, n);
        } else if (tables_[first].revisited || tables_[second].revisited) {
          emit(Action::Back, n);
        }
        for (const int child : {first, second}) {
          read(child);
          release(tables_[child].value, tables_[child]);
        }
      }
      release(tables_[n].derivative, tables_[n]);
    }
  }

  const JoinTree& tree_;
  std::span<const Branch> branches_;
  bool traces_;
  bool hands_on_kept_tables_ = false;  ///< Set during the branches' first pass.
  std::vector<Table> tables_;
  std::vector<int> next_readout_;
  ArenaMap shared_;
  ArenaMap workspace_;
  double overflow_ = 0;
  std::vector<int> to_compute_;
  Schedule schedule_;
};

}  // namespace

void Schedule::add_workspaces(const std::function<bool(double)>& allows) {
  // Past two threads most branches are small, and not worth much memory.
  const double most = std::max(kWarmEntries, 1.25 * arena_entries);
  while (workspaces + 1 < std::ssize(collect_branches)) {
    const double entries = arena_entries_with(++workspaces);
    if ((workspaces == 2 || entries <= most) && allows(entries)) continue;
    --workspaces;
    return;
  }
}

Schedule make_schedule(const JoinTree& tree, std::span<const double> entries,
                       std::span<const Readout> readouts, Recomputation recomputation,
                       bool on_doubles, std::span<const Branch> branches) {
  return Scheduler(tree, entries, readouts, recomputation, on_doubles, branches).run();
}

}  // namespace tallynet::engine
