#include "network/plan/triangulate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory_resource>
#include <utility>

#include "network/plan/edge_set.hpp"
#include "network/plan/vertex_queue.hpp"

namespace tallynet::engine {
namespace {

/// Keeps each vertex's fill up to date edge by edge, so that a hub is never rescanned: the fill is
/// the weight of all pairs of its neighbours less that of the pairs already joined.
class Elimination {
 public:
  Elimination(const JoinTree& pieces, Heuristic heuristic, Context& context, EliminationLog* log)
      : axes_(pieces.problem->axes),
        heuristic_(heuristic),
        log_(log),
        edges_(axes_.size()),
        queue_(axes_.size()) {
    vertices_.reserve(axes_.size());
    for (const Axis& axis : axes_) {
      Vertex& vertex = vertices_.emplace_back(&memory_);
      vertex.log_size = axis.size == 2 ? 1 : std::log2(static_cast<float>(axis.size));
      if (heuristic == Heuristic::WeightedMinFill) {
        vertex.weight = axis.is_tally ? std::min(axis.size, kHeaviestTally) : axis.size;
      }
    }
    for (const int piece : pieces.roots) {
      if (piece % 1024 == 1023) context.poll();
      clique_.clear();
      for (const OpenAxis& open_axis : pieces.axes(piece)) {
        clique_.push_back(open_axis.axis);
        touch(open_axis.axis);
      }
      complete_clique(log == nullptr ? nullptr : &log->edges);
    }
  }

  Triangulation run(double limit, Context& context) {
    constexpr std::size_t kScansBetweenLooks = 8;  // Per edge, before the next look for a clique.
    Triangulation result;
    result.order.reserve(touched_.size());
    double total_size = 0;
    scanned_ = 0;
    for (rescore(); !queue_.empty(); rescore()) {
      const int chosen = queue_.pop();
      Vertex& vertex = vertices_[chosen];
      clique_.clear();
      double size = axes_[chosen].size;
      for (const int other : vertex.neighbours) {
        if (vertices_[other].gone) continue;
        clique_.push_back(other);
        size *= axes_[other].size;
      }
      total_size += size;
      if (total_size > limit) {
        result.too_wide = clique_;
        result.too_wide.push_back(chosen);
        break;
      }
      if (scanned_ > kScansBetweenLooks * (edge_count_ + 1000)) {
        scanned_ = 0;
        result.too_wide = unavoidable_clique(limit);
        if (!result.too_wide.empty()) break;
      }
      result.order.push_back(chosen);
      if (result.order.size() % 256 == 0) context.poll();
      if (log_ != nullptr) log_->neighbours.push_back(clique_);
      if (heuristic_ == Heuristic::MinWeight || fill(vertex) > 0) {
        complete_clique(log_ == nullptr ? nullptr : &log_->fill_edges);
      }
      vertex.gone = true;
      for (const int other : clique_) {
        Vertex& neighbour = vertices_[other];
        neighbour.sum -= vertex.weight;
        neighbour.pairs -= vertex.weight * neighbour.sum;
        neighbour.joined_pairs -= vertex.weight * (vertex.sum - neighbour.weight);
        neighbour.log_neighbours -= vertex.log_size;
        touch(other);
      }
    }
    return result;
  }

 private:
  static constexpr int kHeaviestTally = 8;  // More would only delay a wide tally.

  struct Vertex {
    explicit Vertex(std::pmr::memory_resource* memory) : neighbours(memory) {
      neighbours.reserve(8);
    }

    std::pmr::vector<int> neighbours;  ///< Some may be gone.
    double weight = 1;
    double sum = 0;  ///< Of the neighbours' weights.
    double pairs = 0;
    double joined_pairs = 0;
    double log_size = 0;
    double log_neighbours = 0;
    bool gone = false;
    bool touched = false;
  };

  static double fill(const Vertex& vertex) { return vertex.pairs - vertex.joined_pairs; }

  void touch(int vertex) {
    if (!std::exchange(vertices_[vertex].touched, true)) touched_.push_back(vertex);
  }

  void rescore() {
    for (const int v : touched_) {
      Vertex& vertex = vertices_[v];
      vertex.touched = false;
      if (vertex.gone) continue;
      const double log_clique = vertex.log_size + vertex.log_neighbours;
      // In a tie a wide tally goes later. Otherwise the axis of its last parent would stay open
      // during all its convolutions.
      const bool waits = axes_[v].is_tally && axes_[v].size > kHeaviestTally;
      const double tie_break = (log_clique + (waits ? 0.125 : 0)) / 64;
      const double score =
          heuristic_ == Heuristic::MinWeight ? log_clique : fill(vertex) + tie_break;

      queue_.set(v, axes_[v].maximised, static_cast<float>(score));
    }
    touched_.clear();
  }

  void complete_clique(std::vector<std::pair<int, int>>* added) {
    for (std::size_t i = 1; i < clique_.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (edges_.contains(clique_[i], clique_[j])) continue;
        connect(clique_[i], clique_[j]);
        if (added != nullptr) added->emplace_back(clique_[j], clique_[i]);
      }
    }
  }

  void connect(int a, int b) {
    if (vertices_[a].neighbours.size() > vertices_[b].neighbours.size()) std::swap(a, b);
    Vertex& first = vertices_[a];
    Vertex& second = vertices_[b];
    if (heuristic_ != Heuristic::MinWeight) {
      double common = 0;
      std::size_t kept = 0;
      for (const int other : first.neighbours) {
        Vertex& third = vertices_[other];
        if (third.gone) continue;
        first.neighbours[kept++] = other;
        if (!edges_.contains(other, b)) continue;
        common += third.weight;
        third.joined_pairs += first.weight * second.weight;
        touch(other);
      }
      first.neighbours.resize(kept);
      scanned_ += kept;
      first.joined_pairs += second.weight * common;
      second.joined_pairs += first.weight * common;
    }
    const auto attach = [](Vertex& to, const Vertex& other, int index) {
      to.neighbours.push_back(index);
      to.pairs += to.sum * other.weight;
      to.sum += other.weight;
      to.log_neighbours += other.log_size;
    };
    attach(first, second, b);
    attach(second, first, a);
    edges_.insert(a, b);
    ++edge_count_;
  }

  /// A clique over the limit that no order avoids, or nothing. This removes, again and again, the
  /// vertices whose cliques would fit if no fill were added. Any that remain are all too wide to go
  /// first. Elimination would find that out too, but in cubic time.
  [[nodiscard]] std::vector<int> unavoidable_clique(double limit) const {
    const double most = std::log2(limit);
    std::vector<double> log_clique(vertices_.size());
    std::vector<int> light;
    for (int v = 0; v < std::ssize(vertices_); ++v) {
      if (vertices_[v].gone) continue;
      log_clique[v] = vertices_[v].log_size + vertices_[v].log_neighbours;
      if (log_clique[v] <= most) light.push_back(v);
    }
    for (std::size_t i = 0; i < light.size(); ++i) {
      const Vertex& vertex = vertices_[light[i]];
      for (const int other : vertex.neighbours) {
        if (log_clique[other] <= most) continue;
        log_clique[other] -= vertex.log_size;
        if (log_clique[other] <= most) light.push_back(other);
      }
    }
    const auto is_heavy = [&](int v) { return log_clique[v] > most; };
    for (int v = 0; v < std::ssize(vertices_); ++v) {
      if (!is_heavy(v)) continue;
      std::vector<int> clique{v};
      std::ranges::copy_if(vertices_[v].neighbours, std::back_inserter(clique), is_heavy);
      return clique;
    }
    return {};
  }

  const std::vector<Axis>& axes_;
  Heuristic heuristic_;
  EliminationLog* log_;
  std::pmr::monotonic_buffer_resource memory_{64 * axes_.size() + 64};
  std::vector<Vertex> vertices_;
  EdgeSet edges_;
  std::size_t edge_count_ = 0;
  std::size_t scanned_ = 0;
  VertexQueue queue_;
  std::vector<int> clique_;
  std::vector<int> touched_;
};

}  // namespace

Triangulation triangulate(const JoinTree& pieces, Heuristic heuristic, double limit,
                          Context& context, EliminationLog* log) {
  for (const int piece : pieces.roots) {
    if (pieces.nodes[piece].size <= limit) continue;
    Triangulation hopeless;
    for (const OpenAxis& open_axis : pieces.axes(piece))
      hopeless.too_wide.push_back(open_axis.axis);
    return hopeless;
  }
  return Elimination(pieces, heuristic, context, log).run(limit, context);
}

}  // namespace tallynet::engine
