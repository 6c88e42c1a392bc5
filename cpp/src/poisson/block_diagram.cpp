#include "poisson/block_diagram.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::poisson {

/// A node stands for the blocks that hold every slice on the path to it. Paths that leave the same
/// blocks share their node.
class BlockDiagram::Builder {
 public:
  Builder(std::span<const MissingCells::Block> blocks, std::span<const std::int32_t> shape,
          std::vector<Node>& nodes, Context& context)
      : blocks_(blocks), modes_(shape.size()), nodes_(nodes), context_(context) {
    // A block that takes all of a mode follows every edge there, so such modes are tested last.
    std::vector<int> whole(shape.size());
    for (const auto& block : blocks) {
      for (std::size_t mode = 0; mode < shape.size(); ++mode) {
        whole[mode] += block[mode].empty() ? 1 : 0;
        most_steps_ += 4.0 * static_cast<double>(block[mode].size() + 1);
      }
    }
    std::iota(modes_.begin(), modes_.end(), 0);
    std::ranges::sort(modes_, {},
                      [&](int mode) { return std::tuple(whole[mode], shape[mode], mode); });
  }

  int node_for(std::size_t level, std::vector<int> blocks) {
    if (blocks.empty()) return kOutside;
    if (level == modes_.size()) return kInside;
    charge(blocks.size());
    const auto last = std::ranges::find_if(blocks, [&](int block) {
      return std::all_of(modes_.begin() + level, modes_.end(),
                         [&](int mode) { return blocks_[block][mode].empty(); });
    });
    // A block that takes all of every mode left contains the others, so they are dropped. All such
    // nodes of a level are the same, and share the empty key.
    auto key = std::pair(level, last == blocks.end() ? blocks : std::vector<int>());
    if (last != blocks.end()) blocks = {*last};
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    Node node = branch(level, blocks);
    nodes_.push_back(std::move(node));
    return known_[std::move(key)] = static_cast<int>(nodes_.size()) - 1;
  }

 private:
  Node branch(std::size_t level, const std::vector<int>& blocks) {
    Node node{.mode = modes_[level]};
    std::vector<int> everywhere;
    std::map<std::int32_t, std::vector<int>> by_slice;
    for (const int block : blocks) {
      const auto& slices = blocks_[block][node.mode];
      charge(slices.size());
      if (slices.empty()) everywhere.push_back(block);
      for (const auto slice : slices) by_slice[slice].push_back(block);
    }
    node.rest = node_for(level + 1, everywhere);
    for (auto& [slice, held] : by_slice) {
      held.insert(held.end(), everywhere.begin(), everywhere.end());
      const int child = node_for(level + 1, std::move(held));
      if (child != node.rest) node.edges.push_back({slice, child});
    }
    return node;
  }

  void charge(std::size_t steps) {
    context_.poll();
    steps_ += static_cast<double>(steps);
    if (steps_ <= most_steps_) return;
    throw TooLarge("the missing blocks cross each other in too many ways; give fewer, larger ones",
                   steps_, most_steps_);
  }

  std::span<const MissingCells::Block> blocks_;
  std::vector<int> modes_;  ///< Of each level.
  std::vector<Node>& nodes_;
  Context& context_;
  std::map<std::pair<std::size_t, std::vector<int>>, int> known_;
  double steps_ = 0;
  double most_steps_ = 2e6;  ///< And more for a long list of blocks.
};

BlockDiagram::BlockDiagram(std::span<const MissingCells::Block> blocks,
                           std::span<const std::int32_t> shape, Context& context)
    : nodes_(2) {
  std::vector<int> all = indices_below(blocks.size());
  root_ = Builder(blocks, shape, nodes_, context).node_for(0, std::move(all));
}

int BlockDiagram::Node::child(std::int32_t slice) const {
  const auto edge = std::ranges::lower_bound(edges, slice, {}, &Edge::slice);
  return edge != edges.end() && edge->slice == slice ? edge->child : rest;
}

bool BlockDiagram::contains(const std::int32_t* cell) const {
  int at = root_;
  while (at > kInside) at = nodes_[at].child(cell[nodes_[at].mode]);
  return at == kInside;
}

std::vector<double> BlockDiagram::sums_below(std::span<const FactorRows> factors, std::size_t rank,
                                             std::span<const std::int32_t> slices) const {
  std::vector<double> below(nodes_.size() * rank);
  std::fill_n(&below[kInside * rank], rank, 1.0);
  for (std::size_t at = kInside + 1; at < nodes_.size(); ++at) {
    const Node& node = nodes_[at];
    const FactorRows& factor = factors[node.mode];
    const auto slice = slices.empty() ? -1 : slices[node.mode];
    // With the mode free, every slice is first sent to `rest`, and each edge then corrects that.
    const double* first = slice < 0 ? factor.column_sums : factor.rows + slice * factor.stride;
    const double* rest = &below[(slice < 0 ? node.rest : node.child(slice)) * rank];
    double* own = &below[at * rank];
    for (std::size_t r = 0; r < rank; ++r) own[r] = first[r] * rest[r];
    if (slice >= 0) continue;
    for (const Edge& edge : node.edges) {
      const double* row = factor.rows + edge.slice * factor.stride;
      const double* child = &below[edge.child * rank];
      for (std::size_t r = 0; r < rank; ++r) own[r] += row[r] * (child[r] - rest[r]);
    }
  }
  return below;
}

std::vector<double> BlockDiagram::sum(std::span<const FactorRows> factors, std::size_t rank,
                                      std::span<const std::int32_t> slices) const {
  const auto below = sums_below(factors, rank, slices);
  return {below.begin() + root_ * rank, below.begin() + (root_ + 1) * rank};
}

void BlockDiagram::add_slice_sums(std::span<const FactorRows> factors, std::size_t rank, int mode,
                                  std::span<double> sums) const {
  if (empty()) return;
  const auto below = sums_below(factors, rank, {});
  std::vector<double> above(below.size());  // For each node, the sum over the paths to it.
  std::vector<double> to_all(rank);
  std::fill_n(&above[root_ * rank], rank, 1.0);
  for (int at = root_; at > kInside; --at) {
    const Node& node = nodes_[at];
    const FactorRows& factor = factors[node.mode];
    const double* own = &above[at * rank];
    if (node.mode == mode) {
      const double* rest = &below[node.rest * rank];
      for (std::size_t r = 0; r < rank; ++r) to_all[r] += own[r] * rest[r];
      for (const Edge& edge : node.edges) {
        double* sum = &sums[edge.slice * factor.stride];
        const double* child = &below[edge.child * rank];
        for (std::size_t r = 0; r < rank; ++r) sum[r] += own[r] * (child[r] - rest[r]);
      }
      continue;
    }
    double* rest = &above[node.rest * rank];
    for (std::size_t r = 0; r < rank; ++r) rest[r] += own[r] * factor.column_sums[r];
    for (const Edge& edge : node.edges) {
      const double* row = factor.rows + edge.slice * factor.stride;
      double* child = &above[edge.child * rank];
      for (std::size_t r = 0; r < rank; ++r) child[r] += own[r] * row[r];
      for (std::size_t r = 0; r < rank; ++r) rest[r] -= own[r] * row[r];
    }
  }
  for (std::size_t at = 0; at < sums.size(); at += factors[mode].stride) {
    for (std::size_t r = 0; r < rank; ++r) sums[at + r] += to_all[r];
  }
}

void BlockDiagram::renumber(const std::vector<std::vector<std::uint32_t>>& rows) {
  for (Node& node : nodes_) {
    for (Edge& edge : node.edges)
      edge.slice = static_cast<std::int32_t>(rows[node.mode][edge.slice]);
  }
}

}  // namespace tallynet::poisson
