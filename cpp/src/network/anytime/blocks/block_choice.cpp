#include "network/anytime/blocks/block_choice.hpp"

#include <functional>
#include <iterator>
#include <queue>
#include <utility>

namespace tallynet::anytime {

/// Greedy elimination by least table size, which holds a vertex whenever no table is small enough.
class BlockChooser::Elimination {
 public:
  Elimination(std::vector<Vertex> vertices, std::vector<double> prices, Random& random)
      : vertices_(std::move(vertices)),
        prices_(std::move(prices)),
        random_(random),
        keys_(vertices_.size()),
        gone_(vertices_.size()) {
    for (int v = 0; v < std::ssize(vertices_); ++v) enqueue(v);
  }

  /// Returns whether any vertex is left.
  bool eliminate_up_to(double bits, Context& context) {
    constexpr int kStepsPerPoll = 256;
    for (int step = 0; !queue_.empty(); ++step) {
      if (step % kStepsPerPoll == 0) context.poll();
      const auto [key, v] = queue_.top();
      const bool current = gone_[v] == 0 && key == keys_[v];
      if (current && key > bits) return true;
      queue_.pop();
      if (current) remove(v, true);
    }
    return false;
  }

  /// The vertex that is in the way of most others, for its price.
  int widest() {
    const auto is_stale = [&](double key, int v) {
      return gone_[v] != 0 || key != keys_[v] / prices_[v];
    };
    if (by_width_.empty()) {
      for (int v = 0; v < std::ssize(vertices_); ++v) {
        if (gone_[v] == 0) by_width_.emplace(keys_[v] / prices_[v], v);
      }
    }
    while (is_stale(by_width_.top().first, by_width_.top().second)) by_width_.pop();
    return by_width_.top().second;
  }

  /// With `fill`, its neighbours become a clique.
  void remove(int v, bool fill) {
    if (std::exchange(gone_[v], 1) != 0) return;
    const std::vector<int> around = std::move(vertices_[v].neighbours);
    for (const int other : around) {
      std::vector<int>& own = vertices_[other].neighbours;
      if (fill) {
        merged_.clear();
        std::ranges::set_union(own, around, std::back_inserter(merged_));
        own = merged_;
      }
      std::erase_if(own, [&](int vertex) { return vertex == v || vertex == other; });
      enqueue(other);
    }
  }

 private:
  void enqueue(int v) {
    double bits = vertices_[v].bits - random_.uniform() / 2;
    for (const int other : vertices_[v].neighbours) bits += vertices_[other].bits;
    queue_.emplace(keys_[v] = bits, v);
    if (!by_width_.empty()) by_width_.emplace(bits / prices_[v], v);
  }

  std::vector<Vertex> vertices_;
  std::vector<double> prices_;
  Random& random_;
  std::vector<double> keys_;
  std::vector<char> gone_;
  std::priority_queue<std::pair<double, int>> by_width_;  ///< Empty until it is first needed.
  std::vector<int> merged_;
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>>
      queue_;
};

BlockChooser::BlockChooser(const FactorGraph& graph) : recently_held_(graph.size()) {
  // A long total is mostly added up in small groups, so it costs less than its full range.
  constexpr double kMostTotalBits = 3;
  for (int v = 0; v < graph.size(); ++v) {
    const Site& site = graph.sites[v];
    const auto possible = site.states() - std::ranges::count(site.priors, kNever);
    vertices_.push_back({std::log2(static_cast<double>(possible)), {}, {v}});
  }
  const auto join = [&](int a, int b) {
    vertices_[a].neighbours.push_back(b);
    vertices_[b].neighbours.push_back(a);
  };
  const auto add_hub = [&](const std::vector<int>& members, int totals) {
    const auto hub = static_cast<int>(vertices_.size());
    vertices_.push_back({std::min(std::log2(totals), kMostTotalBits), {}, members});
    // Each step beside a hub goes through all its members, so a very wide one is left unjoined. It
    // would never be held anyway.
    constexpr std::size_t kMostMembers = 4096;
    if (members.size() > kMostMembers) return hub;
    for (const int member : members) join(hub, member);
    return hub;
  };
  for (const Term& term : graph.terms) {
    std::vector<int> clique = term.axes;
    if (!term.counted.empty()) clique.push_back(add_hub(term.counted, term.cap + 1));
    for (std::size_t i = 0; i < clique.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) join(clique[i], clique[j]);
    }
  }
  for (const OrTerm& term : graph.ors) add_hub(term.causes, 2);
  for (Vertex& vertex : vertices_) {
    std::vector<int>& around = vertex.neighbours;
    std::ranges::sort(around);
    around.erase(std::unique(around.begin(), around.end()), around.end());
  }
}

std::vector<double> BlockChooser::prices(Random& random, std::span<const double> reluctance) const {
  constexpr double kAversion = 3;
  std::vector<double> all;
  all.reserve(vertices_.size());
  for (const Vertex& vertex : vertices_) {
    double price = 0;
    for (const int member : vertex.members)
      price +=
          (1 + kAversion * recently_held_[member]) * (reluctance.empty() ? 1 : reluctance[member]);
    // Holding a total that counts most of the graph would leave nothing to solve.
    all.push_back(price * std::sqrt(vertex.members.size()) * (1 + random.uniform() / 2));
  }
  return all;
}

void BlockChooser::remember(const Held& before, const Held& after) {
  constexpr double kMemory = 0.8;
  for (std::size_t v = 0; v < after.size(); ++v)
    recently_held_[v] = kMemory * recently_held_[v] + (after[v] - before[v]);
}

Held BlockChooser::choose(double bits, Random& random, Context& context, Held held,
                          std::span<const double> reluctance) {
  held.resize(recently_held_.size());
  Elimination elimination(vertices_, prices(random, reluctance), random);
  for (int v = 0; v < std::ssize(held); ++v) {
    if (held[v] != 0) elimination.remove(v, false);
  }
  const Held given = held;
  while (elimination.eliminate_up_to(bits, context)) {
    const int vertex = elimination.widest();
    elimination.remove(vertex, false);
    for (const int member : vertices_[vertex].members) {
      held[member] = 1;
      elimination.remove(member, false);
    }
  }
  remember(given, held);
  return held;
}

Held BlockChooser::slice(std::vector<Join> joins, double seconds, Random& random, Held held) {
  const Held given = held;
  const std::vector<double> price = prices(random);
  std::vector<std::vector<Join*>> joins_of(vertices_.size());
  for (Join& join : joins) {
    for (const int vertex : join.vertices) joins_of[vertex].push_back(&join);
  }
  const auto kept_share = [&](int vertex) { return std::exp2(-vertices_[vertex].bits); };
  const auto gain = [&](int vertex) {
    double sum = 0;
    for (const Join* join : joins_of[vertex]) sum += join->seconds;
    return sum * (1 - kept_share(vertex)) / price[vertex];
  };
  const auto hold = [&](int vertex) {
    for (Join* join : std::exchange(joins_of[vertex], {})) join->seconds *= kept_share(vertex);
  };
  const auto too_slow = [&] {
    double sum = 0;
    for (const Join& join : joins) sum += join.seconds;
    return sum > seconds;
  };
  // A gain only ever falls, so one that is still the greatest when worked out anew is the best.
  std::priority_queue<std::pair<double, int>> queue;
  for (int vertex = 0; vertex < std::ssize(vertices_); ++vertex)
    queue.emplace(gain(vertex), vertex);
  for (bool more = too_slow(); more && !queue.empty();) {
    const auto [known, vertex] = queue.top();
    queue.pop();
    if (const double now = gain(vertex); now < known) {
      queue.emplace(now, vertex);
    } else if (now > 0) {
      hold(vertex);
      for (const int member : vertices_[vertex].members) {
        held[member] = 1;
        hold(member);
      }
      more = too_slow();
    }
  }
  remember(given, held);
  return held;
}

}  // namespace tallynet::anytime
